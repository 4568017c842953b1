"""Expansions as one variable tends to infinity, each with a proved size for its remainder."""
