"""What leaves an Experiment: a fit, and a scikit-learn estimator. Neither takes a row along."""
