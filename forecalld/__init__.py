"""Forecall's daemon and commands. docs/architecture.md is the map."""

__version__ = "0.1.0"
