"""The one mutable object: settings, threshold, history, looks at the test rows, and tags."""
