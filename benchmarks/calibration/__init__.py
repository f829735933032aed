"""Seeded checks of the diagnostics' answers against known truth."""
