"""The commands that describe a topology: growth, prove, recheck and info."""
