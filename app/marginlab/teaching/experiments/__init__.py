"""Experiments on the points of the board: model selection, Cover's theorem and the Bayes classifier."""
