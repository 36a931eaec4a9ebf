"""What every layer uses: deadlines, errors, limits, expressions, number parsing and translation."""
