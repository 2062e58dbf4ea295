"""Checks for what the score cannot see. They move no score."""
