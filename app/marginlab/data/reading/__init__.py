"""From the bytes of a file to labelled points: `importer.import_points` is the entry point."""
