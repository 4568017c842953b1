"""The computations behind the statements of Matsuta and Uyematsu."""
