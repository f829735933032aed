"""The fast numerical methods. ``models/textbook.py`` has the plain twin of each."""
