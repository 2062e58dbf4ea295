"""The Failure KB: failures grouped by cause, what fixed them, and what agents are told."""
