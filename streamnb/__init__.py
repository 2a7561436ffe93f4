"""A Naive Bayes classifier that learns while it serves."""
