"""Estimators from other libraries: the adapter, and what is known of their parameters."""
