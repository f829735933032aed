"""What kind each column is, and its values in the form that the kind calls for."""
