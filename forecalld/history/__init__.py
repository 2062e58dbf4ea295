"""`forecall history`: what the transcripts on this machine show, and their import."""
