"""Metrics and calibration: arithmetic with no model in it."""
