"""Krishnamurthy's model of social learning, in exact arithmetic."""
