"""Which rows train, validate and test, and what must never be on both sides."""
