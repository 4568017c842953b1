"""A finite network from a file, with one module for each format or layout."""
