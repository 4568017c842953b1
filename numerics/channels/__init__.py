"""A channel as numbers: its draws, readings, tails and constants."""
