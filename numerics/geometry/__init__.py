"""Graphs as the simulators see them, with one module for each kind of graph."""
