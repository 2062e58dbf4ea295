"""Reading each client's hook events, and answering them. `reader.read_event` is the way in."""
