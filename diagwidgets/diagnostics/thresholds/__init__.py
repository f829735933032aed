"""Precision and recall at every threshold, and the best one for a goal."""
