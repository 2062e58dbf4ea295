"""Hands a client's event to the daemon."""
