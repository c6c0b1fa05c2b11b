"""Sentences, words and language: the text handling that retrieval and the judge share."""
