"""Naive Bayes and logistic regression for text."""
