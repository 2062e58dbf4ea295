name: Forecall lint
description: Scores an MCP server's tool descriptions, probes its tools, annotates the findings and gates the build.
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
  target:
    description: Fail if one of these clients refuses a name or a schema, such as "claude,gemini" or "all".
  accept:
    description: The file of accepted findings. The default is forecall-accepted.toml, if it exists.
  check:
    description: With url or command, fail if this committed dump is stale.
  probe:
    description: With url or command, call the read-only tools and grade their answers.
    default: "false"
  probe-args:
    description: A JSON file of arguments that are known to work, by tool.
  allow:
    description: Tools that the probe may call though they are not marked read-only, with commas between.
  scan-fail-under:
    description: Fail if the scan's weighted score, of 10, is below this.
  scan-fail-on:
    description: Fail on a finding of the scan that is this bad or worse (error, warning or info).
  fail-on-unreached:
    description: Fail if a probed tool never gave a result.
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
  scan-score:
    description: The scan's weighted score, if there was a scan.
    value: ${{ steps.lint.outputs.scan-score }}
  scan-report:
    description: The path of the scan's compat.json.
    value: ${{ steps.lint.outputs.scan-report }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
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
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_PROBE: ${{ inputs.probe }}
        INPUT_PROBE_ARGS: ${{ inputs.probe-args }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_SCAN_FAIL_UNDER: ${{ inputs.scan-fail-under }}
        INPUT_SCAN_FAIL_ON: ${{ inputs.scan-fail-on }}
        INPUT_FAIL_ON_UNREACHED: ${{ inputs.fail-on-unreached }}
        INPUT_ADVICE: ${{ inputs.advice }}
        INPUT_ANNOTATIONS: ${{ inputs.annotations }}
        INPUT_LANG: ${{ inputs.lang }}
        INPUT_MAX_TOOLS: ${{ inputs.max-tools }}
        INPUT_MAX_BYTES: ${{ inputs.max-bytes }}
      run: '"$RUNNER_TEMP/forecall/bin/python" "$GITHUB_ACTION_PATH/run.py"'
