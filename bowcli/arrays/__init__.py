"""Array primitives that know nothing of words or documents."""
