"""Certified brackets on the optimal cost."""
