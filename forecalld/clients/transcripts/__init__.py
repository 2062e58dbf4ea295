"""Reads the MCP calls out of the transcripts that the clients keep of past conversations."""
