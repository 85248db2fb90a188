"""Exact nearest neighbours, pairs and near-duplicate groups among the rows of a matrix."""
