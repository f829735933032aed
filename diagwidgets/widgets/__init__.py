"""The widgets. Python computes a frame for every slider stop; JavaScript only shows them."""
