"""What may be kept, and the one gate for whatever leaves the machine."""
