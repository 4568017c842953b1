"""The statements of Matsuta and Uyematsu, by section."""
