"""One module a command. Each has a `run` that reads the options, calls the library and prints."""
