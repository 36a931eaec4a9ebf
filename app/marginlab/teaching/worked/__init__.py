"""The worked solution: a problem and its answer, step by step, with the user's own numbers."""
