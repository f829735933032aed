"""What every widget is made of: traits, commands, views and the jobs that make them."""
