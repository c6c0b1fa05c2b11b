"""Running the language models of the transformers library quickly."""
