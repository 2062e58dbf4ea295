"""More rows of the table in `moved.py`."""

MOVED: dict[str, str] = {
    "cli.dump:dump_quietly": "connect.dump_one",
    "cli.dump_all:dump_all": "cli.dump",
    "cli.fix:Fix": "_compat.commands",
    "cli.fix:UNMEASURED_FILE": "fit.fix",
    "cli.report_unused:unused_servers": "_compat.commands",
    "cli.scan:Scan": "_compat.commands",
    "cli.scan_options:choose_tasks": "_compat.commands",
    "cli.setup_changes:carry_out": "_compat.commands",
    "cli.setup_changes:complain": "_compat.commands",
    "setup.checks": "doctor.clients",
    "setup.checks:Finding": "doctor.check:Check",
    "setup.parts:Survey": "setup.parts:ClientSurvey",
}
