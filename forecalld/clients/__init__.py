"""What we know of each AI client: its files, its entries, and its hook events."""
