"""Reaching, starting and stopping the daemon."""
