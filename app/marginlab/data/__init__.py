"""Generators, file readers and exports."""
