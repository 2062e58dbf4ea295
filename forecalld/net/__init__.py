"""Reaching other machines over HTTP."""
