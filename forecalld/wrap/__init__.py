"""Runs a stdio server and passes its messages through. It loads as little as it can."""
