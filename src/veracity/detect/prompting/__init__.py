"""The detector that asks a language model."""
