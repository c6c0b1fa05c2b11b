"""Claims and their reasoning programs."""
