"""Simulating the noisy cascade."""
