"""What the statements of a paper are written with."""
