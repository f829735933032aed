"""What to try next, and what each move really does."""
