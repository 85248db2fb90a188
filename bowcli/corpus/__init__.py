"""Paths and streams to batches of documents, one reader a format.

The main process finds the inputs and cuts them into pieces; whoever counts a piece reads it.
"""
