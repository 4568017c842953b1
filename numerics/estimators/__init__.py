"""The stopping rules. `base` has the interface, and `registry` lists the built-in rules."""
