"""What is wrong with the data: leaks, outliers, drift, wrong labels, skewed probabilities."""
