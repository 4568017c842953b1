"""A periodic graph from a file of nets or crystals."""
