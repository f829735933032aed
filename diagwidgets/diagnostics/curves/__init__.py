"""Error against the number of rows, against a setting, and over resampled fits."""
