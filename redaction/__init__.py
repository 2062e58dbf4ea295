"""Text to safe text."""
