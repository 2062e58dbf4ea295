"""Runs the trial: `.venv/bin/python -m tests.bench.trial --url URL --model NAME`."""

import argparse
import json
import sys
from pathlib import Path

import anthropic

from tests.bench.trial import conduct, figures
from tests.bench.trial.cases import PITFALLS
from tests.bench.trial.model import Model


def main():
    parser = argparse.ArgumentParser(description="A key is read from ANTHROPIC_API_KEY.")
    add = parser.add_argument
    add("--url", required=True, help="an endpoint that speaks Anthropic's Messages API")
    add("--model", required=True)
    add("--pitfall", action="append", choices=[one.name for one in PITFALLS])
    add("--tuning", action="store_true", help="leave out the pitfalls that are held out")
    add("--out", type=Path, help="write every advice and call here, one JSON object a line")
    add("--answers", type=Path, help="keep the model's answers here, and ask nothing twice")
    args = parser.parse_args()

    chosen = [one for one in PITFALLS if not args.pitfall or one.name in args.pitfall]
    chosen = [one for one in chosen if not (args.tuning and one.held_out)]
    model = Model(args.url, args.model, args.answers)
    rows = []
    try:
        for row in conduct.rows_of(chosen, model):
            rows.append(row)
            if args.out:
                args.out.write_text("".join(f"{json.dumps(one)}\n" for one in rows))
    except anthropic.APIError as error:
        sys.exit(f"the model at {args.url} failed: {error}")
    print("\n".join(figures.tables(rows)))


main()
