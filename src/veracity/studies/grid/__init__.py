"""Studies: a grid of data sets, models and prompting strategies, run from one file into one report."""
