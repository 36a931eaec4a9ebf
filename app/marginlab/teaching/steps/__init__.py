"""Training one step at a time: SMO on any dual problem, and the perceptron."""
