"""Settings and inputs to a result, for every command, and where the counting runs."""
