"""A review as text for a terminal, a pull request or a code scanner."""
