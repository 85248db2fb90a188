"""What can be learnt from a matrix: classifiers and collocations."""
