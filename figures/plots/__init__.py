"""Functions from results to matplotlib axes."""
