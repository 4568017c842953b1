"""Exact numbers: the parser, ball arithmetic, and numbers that have no closed form."""
