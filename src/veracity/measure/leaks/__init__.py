"""What would let a detector score well on labelled posts without being any good on new ones."""

from veracity.measure.leaks.leak import Example, Leak
from veracity.measure.leaks.search import find_leaks

__all__ = ["Example", "Leak", "find_leaks"]
