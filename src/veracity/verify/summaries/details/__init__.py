"""The details of a summary that its source does not bear out, found by rules: figures, names, speakers and wording."""

from veracity.verify.summaries.details.details import Details
from veracity.verify.summaries.details.mismatch import RULES, Mismatch

__all__ = ["RULES", "Details", "Mismatch"]
