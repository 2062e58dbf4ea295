"""Finds the right tool for a task: in local tool lists, or through a Tool Search service."""
