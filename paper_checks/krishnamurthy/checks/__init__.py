"""The computations behind the statements of Krishnamurthy."""
