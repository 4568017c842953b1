"""From what a user types or passes to a topology or a channel."""
