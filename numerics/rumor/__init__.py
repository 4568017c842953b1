"""Matsuta and Uyematsu's model: the rumor centre and its distance from the source."""
