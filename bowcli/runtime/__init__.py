"""Where work runs, and within what memory. It knows nothing of what the work is."""
