"""One module a command; each has a `run` that takes the job."""
