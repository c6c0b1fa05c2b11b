"""Finding earlier fact-checks of a claim or post."""
