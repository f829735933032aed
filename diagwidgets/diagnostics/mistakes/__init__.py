"""Reading the mistakes one by one: picking rows, tallying tags, marking words."""
