"""Comparing a summary with its source."""
