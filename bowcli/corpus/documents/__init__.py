"""Formats whose text must be extracted. Each module has `extract`, and imports its own library."""
