"""A saved file to a new report."""
