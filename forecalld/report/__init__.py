"""Which servers earn their place: the figures, and their forms for a terminal and a browser."""
