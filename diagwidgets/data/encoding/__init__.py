"""Typed columns as a matrix of numbers, by rules learned from the training rows."""
