"""A call to an observation: failure detection, fingerprint and privacy policy."""
