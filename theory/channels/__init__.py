"""What a channel is, and its families."""
