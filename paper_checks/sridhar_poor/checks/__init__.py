"""The computations behind the statements of Sridhar and Poor."""
