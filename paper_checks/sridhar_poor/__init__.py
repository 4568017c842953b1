"""The statements of Sridhar and Poor, by section."""
