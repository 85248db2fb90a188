"""The public Python names. Each checks its arguments and calls the operations."""
