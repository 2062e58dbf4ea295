- id: forecall-lint
  name: forecall lint
  description: Scores the MCP tool descriptions in each changed tools.json.
  language: python
  entry: forecall lint
  args: [--fail-on, critical]
  files: (^|/)tools\.json$
  require_serial: true
