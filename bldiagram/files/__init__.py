"""Model files, data files and tables."""
