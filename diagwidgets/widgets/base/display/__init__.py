"""The child widgets that put a View on the screen."""
