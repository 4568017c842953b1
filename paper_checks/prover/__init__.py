"""Deciding a claim."""
