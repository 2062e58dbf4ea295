"""Prints every benchmark, or those named: `.venv/bin/python -m tests.bench [NAME]...`."""

import sys
from importlib import import_module
from pathlib import Path

VERDICTS = {True: " (met)", False: " (MISSED)", None: ""}


def main(wanted):
    known = sorted(f.stem.removeprefix("bench_") for f in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(wanted) - set(known):
        sys.exit(f"no benchmark {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    print("| Benchmark | Measured | Baseline | Target |\n|---|---|---|---|")
    for name in wanted or known:
        for figure in import_module(f"tests.bench.bench_{name}").run():
            target = figure.target + VERDICTS[figure.met]
            print(
                f"| {figure.name} | {figure.measured} | {figure.baseline} | {target} |", flush=True
            )


main(sys.argv[1:])
