"""Reply threads: platform exports, research data sets, and putting their messages together."""
