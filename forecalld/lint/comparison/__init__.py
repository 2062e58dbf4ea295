"""Whether one schema accepts all that another does. What cannot be shown counts as a no."""
