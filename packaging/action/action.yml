name: Forecall lint
description: Scores an MCP server's tool descriptions, annotates the findings and gates the build.
inputs:
  file:
    description: A saved tool list. Give exactly one of file, url and command.
  url:
    description: An MCP server to dump first.
  command:
    description: The shell command of a stdio server to dump first.
  headers:
    description: 'For url: one "Name: value" a line.'
  baseline:
    description: An earlier tool list. The gates and annotations then count only what is new.
  fail-under:
    description: Fail if the average score is below this.
  min-tool-score:
    description: Fail if any tool scores below this.
  fail-on:
    description: Fail on an issue this bad or worse (critical, major or minor).
  fail-on-advice:
    description: Fail on advice this bad or worse.
  fail-on-breaking:
    description: Fail if a change since the baseline breaks callers.
    default: "false"
  advice:
    description: Also check what the score cannot see.
    default: "false"
  annotations:
    description: Mark the findings on the file's lines.
    default: "true"
  lang:
    description: The language of the log (en or ja).
    default: en
  max-tools:
    description: Raises the limit of 200 tools.
  max-bytes:
    description: Raises the limit of 1 MiB.
outputs:
  score:
    description: The average score.
    value: ${{ steps.lint.outputs.score }}
  tools:
    description: The number of tools.
    value: ${{ steps.lint.outputs.tools }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.lint.outputs.report }}
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.lint.outputs.sarif }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        # The server under test keeps the job's own Python.
        update-environment: false
    - name: Install Forecall
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        source="$GITHUB_ACTION_PATH/../.."
        "$PYTHON" -m venv "$RUNNER_TEMP/forecall"
        "$RUNNER_TEMP/forecall/bin/pip" install --quiet -c "$source/requirements.lock" "$source"
    - id: lint
      name: Lint
      shell: bash
      # Inputs reach the script as variables, so that none is ever read as shell code.
      env:
        INPUT_FILE: ${{ inputs.file }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_HEADERS: ${{ inputs.headers }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_UNDER: ${{ inputs.fail-under }}
        INPUT_MIN_TOOL_SCORE: ${{ inputs.min-tool-score }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_ON_ADVICE: ${{ inputs.fail-on-advice }}
        INPUT_FAIL_ON_BREAKING: ${{ inputs.fail-on-breaking }}
        INPUT_ADVICE: ${{ inputs.advice }}
        INPUT_ANNOTATIONS: ${{ inputs.annotations }}
        INPUT_LANG: ${{ inputs.lang }}
        INPUT_MAX_TOOLS: ${{ inputs.max-tools }}
        INPUT_MAX_BYTES: ${{ inputs.max-bytes }}
      run: '"$RUNNER_TEMP/forecall/bin/python" "$GITHUB_ACTION_PATH/run.py"'
