"""Results as plain descriptions of charts, which bqplot draws live and matplotlib still."""
