"""Locating a source from observations."""
