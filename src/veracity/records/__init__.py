"""The typed values that flow through the package, and the errors users see."""
