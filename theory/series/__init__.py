"""Generating functions, with their closed forms, expansions and inverses."""
