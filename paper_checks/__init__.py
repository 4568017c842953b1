"""What the papers state, kept apart from what the toolkit derives."""
