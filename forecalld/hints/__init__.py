"""What an agent is told, and when. docs/learning.md gives the rules in plain words."""
