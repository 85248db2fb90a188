"""Results to files and back, one module a format, and the small files that configure a run."""
