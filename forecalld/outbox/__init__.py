"""The durable queue, and its delivery to a remote KB."""
