"""From a Setup to scores: its matrices, fits, metrics and intervals, and their cache."""
