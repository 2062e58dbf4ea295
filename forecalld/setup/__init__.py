"""Plans, applies and undoes edits to the files of AI clients."""
