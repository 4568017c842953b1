"""The statements of Krishnamurthy."""
