"""Neural models behind small interfaces. Device, precision and batching live here only."""
