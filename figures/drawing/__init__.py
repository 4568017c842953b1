"""The style of the figures, the series that they record, and saving them."""
