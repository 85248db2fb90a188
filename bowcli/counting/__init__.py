"""The array engine: batches of documents become parts, and parts merge into one matrix."""
