"""Check claims against evidence."""
