"""Forecall's daemon and commands. docs/architecture.md is the map."""

from forecalld._compat import finder

__version__ = "0.2.0"

finder.install()
