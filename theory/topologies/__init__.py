"""What a topology is, and its families other than periodic graphs."""
