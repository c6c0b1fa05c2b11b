"""The stance of passages toward a statement."""
