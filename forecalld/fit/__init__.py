"""Scores a live server on five axes, runs tasks against it, and rewrites its descriptions."""
