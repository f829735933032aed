"""Newton's method, for logistic regression and for ridge regression on very many columns."""
