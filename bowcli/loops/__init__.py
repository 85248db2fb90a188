"""Makes machine code of the few loops that NumPy cannot express."""
