"""Export formats: CSV, a figure and a script."""
