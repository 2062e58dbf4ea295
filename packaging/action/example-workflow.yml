# Copy this to .github/workflows/, and put Forecall's repository and a tag in the last `uses`:
# OWNER/forecall/packaging/action@TAG.
name: Tool descriptions
on: pull_request
permissions:
  contents: read
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      - name: Take the base branch's list
        run: git show HEAD^:tools.json > "$RUNNER_TEMP/base.json" || echo '[]' > "$RUNNER_TEMP/base.json"
      - id: forecall
        uses: ./packaging/action
        with:
          file: tools.json
          baseline: ${{ runner.temp }}/base.json
          fail-on: major
          fail-on-breaking: true
          advice: true
      - env:
          SCORE: ${{ steps.forecall.outputs.score }}
        run: echo "The average score is $SCORE"
