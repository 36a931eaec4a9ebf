"""Worked solutions, the answer check, experiments and lessons."""
