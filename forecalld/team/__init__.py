"""A team's Failure KB over HTTP."""
