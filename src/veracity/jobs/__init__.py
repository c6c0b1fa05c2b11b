"""Runs a batch function over a stream of rows."""
