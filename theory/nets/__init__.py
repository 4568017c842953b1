"""Periodic graphs: the prover of their growth, and its independent checker."""
