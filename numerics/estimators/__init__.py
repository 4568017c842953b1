"""The stopping rules and their thresholds."""
