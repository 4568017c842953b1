"""The prover's formulas: their values, their signs, and the regions that they range over."""
