"""The claim language: reading a claim, evaluating it, and translating it for the prover."""
