"""The client of the hosted Tool Search service."""
