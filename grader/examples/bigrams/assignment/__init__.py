"""A bigram language model."""
