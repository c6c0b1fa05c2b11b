"""Detectors: they learn from labelled posts what others resemble. None of them looks at evidence."""
