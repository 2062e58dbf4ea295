"""The daemon: its socket, its lifecycle, and the wiring of the other packages."""
