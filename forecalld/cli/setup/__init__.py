"""`forecall setup`: its options, and which of its three jobs they ask for."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from forecalld.clients.catalog import CLIENTS
from forecalld.config_schema import SEND_LEVELS
from forecalld.errors import ForecallError
from forecalld.net import addresses
from forecalld.setup.choices import Options

CLIENT_NAMES = [*dict.fromkeys(client.option for client in CLIENTS.values()), "openclaw"]
_FLAGS = {
    "--local": "keep the KB on this machine: no account, and nothing is sent",
    "--sensor": "record MCP calls, redacted, to learn from them",
    "--search": "also register the tool search server",
    "--yes": "ask no questions",
    "--dry-run": "show the changes as a diff, and make none",
    "--verify-only": "check the installation, as `forecall doctor` does",
    "--remove": "take Forecall out; with --sensor, --hook or --search, only that",
    "--purge": "with --remove: also delete everything that Forecall has stored",
}
_CONFLICTS = {
    "local": ("key", "url"),
    "remove": ("verify_only", "send", "watch"),
    "purge": ("client", "sensor", "hook", "search"),
}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--key", metavar="K", help="your agent key; `-` reads it from standard input")
    add("--url", metavar="MCP_URL", help=f"a team's KB, in place of {addresses.HOSTED_MCP_URL}")
    add(
        "--client",
        action="append",
        choices=CLIENT_NAMES,
        metavar="NAME",
        help=f"only this client, found or not; repeatable ({', '.join(CLIENT_NAMES)})",
    )
    add("--hook", action=BooleanOptionalAction, help="give the agent a hint when a call fails")
    add("--send", choices=SEND_LEVELS, help="how much text the sensor sends to a remote KB")
    add("--watch", action="append", metavar="PATH", help="lint this tool list on each save")
    for flag, summary in _FLAGS.items():
        add(*(["-y"] if flag == "--yes" else []), flag, action="store_true", help=summary)


def run(args: Namespace) -> int:
    _refuse_conflicts(args)
    if args.verify_only:
        from forecalld.cli.doctor import examine

        return examine(args.client)
    if args.remove:
        from forecalld.cli.setup.remove import remove

        return remove(args)
    from forecalld.cli.setup.install import install

    return install(args, _options(args))


def _refuse_conflicts(args: Namespace) -> None:
    if args.purge and not args.remove:
        raise ForecallError("--purge needs --remove", "run `forecall setup --remove --purge`")
    for name, others in _CONFLICTS.items():
        for other in others:
            if getattr(args, name) and getattr(args, other):
                raise ForecallError(
                    f"--{name} cannot go with --{other.replace('_', '-')}", "give one of them"
                )


def _options(args: Namespace) -> Options:
    from forecalld.cli.setup.questions import checked_key

    if args.url is not None:
        addresses.origin(args.url)
    if args.local and sys.platform == "win32":
        raise ForecallError(
            "--local needs the daemon, and on Windows that needs WSL",
            "install Forecall inside WSL, or use --key",
        )
    key = sys.stdin.readline(2 * addresses.MAX_KEY_LENGTH) if args.key == "-" else args.key
    return Options(
        key="" if key is None else checked_key(key),
        url=args.url or "",
        local=args.local,
        hint=args.hook,
        sensor=args.sensor,
        send=args.send or "",
        search=args.search,
        search_server=_search_server(args) if args.search else "",
    )


def _search_server(args: Namespace) -> str:
    """A client does not see this shell's variables, so the address goes into its entry."""
    from forecalld.search.service import credentials

    return credentials.server_url() if credentials.is_remote(getattr(args, "remote", False)) else ""
