"""Checking a whole article."""
