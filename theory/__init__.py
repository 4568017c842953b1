"""Topologies, channels, and exact and symbolic results."""

import lazy_loader

from .caches import provide_caches

provide_caches()

# The public names are listed in __init__.pyi and load on first use, which keeps start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
