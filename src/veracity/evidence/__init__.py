"""The index, retrieval and voices."""
