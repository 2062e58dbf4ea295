"""What left `cli/` still works in the form that was released."""

from importlib import import_module

from forecalld.cli.options import dump, scan
from forecalld.fit.listing import read_listing


def arguments(home, *words):
    file = home.write("tools.json", '[{"name": "a", "description": "Reads a file."}]')
    args = dump.parse(scan.make_parser("scan", ""), [str(file), "--out", str(home.path), *words])
    args.probe, args.field = False, None
    return args


def test_a_scan_is_made_from_parsed_arguments(home, capsys):
    args = arguments(home, "--json")
    made = import_module("forecalld.cli.scan").Scan(args, read_listing(args.target), None, None)
    made.measure()
    made.report()
    assert "lintScore" in capsys.readouterr().out
    assert (home.path / "compat.json").exists()


def test_a_fix_is_made_from_parsed_arguments(home):
    args = arguments(home)
    made = import_module("forecalld.cli.fix").Fix(args, read_listing(args.target))
    made.save_common()
    assert made.report["toolsInWorklist"] == 1
    assert (home.path / "worklist.md").exists()
