"""Finite graphs as arrays, and compiled searches of them."""
