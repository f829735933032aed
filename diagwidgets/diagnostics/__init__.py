"""Pure functions from a Setup or Predictions to a frozen result."""
