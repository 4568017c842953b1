"""The candidates as the simulator sees them, with one module for each kind of graph."""
