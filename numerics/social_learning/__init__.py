"""Optimal policies and simulations for Krishnamurthy's model."""
