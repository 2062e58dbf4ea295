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
    "--recommended": "--sensor --hook --values --history, and --local unless you have a remote KB",
    "--local": "keep the KB on this machine: no account, and nothing is sent",
    "--sensor": "record MCP calls, redacted, to learn from them",
    "--search": "also register the tool search server",
    "--yes": "ask no questions",
    "--dry-run": "show the changes as a diff, and make none",
    "--verify-only": "check the installation, as `forecall doctor` does",
    "--remove": "take Forecall out; with --sensor, --hook, --search or --wrap, only that",
    "--purge": "with --remove: also delete everything that Forecall has stored",
}
_SWITCHES = {
    "--history": "learn from the MCP calls in your clients' past conversations, on this machine",
    "--wrap": "run the stdio servers of clients that have no hooks through `forecall wrap`",
    "--values": "keep the short values that cause or fix a failure, on this machine only",
    "--guard": "repair a call with a proven slip, and refuse once one that is sure to fail",
    "--allow-lookup": "let Claude Code call the read-only kb_lookup without asking",
}
_CONFLICTS = {
    "local": ("key", "url"),
    "remove": (
        "verify_only",
        "send",
        "watch",
        "values",
        "guard",
        "allow_lookup",
        "history",
        "recommended",
    ),
    "purge": ("client", "sensor", "hook", "search", "wrap"),
}
# A program written against the first release gives none of these.
_NEWER = ("values", "guard", "allow_lookup", "wrap", "history", "recommended")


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
    add(
        "--hook",
        action=BooleanOptionalAction,
        help="tell agents how tools have failed, and what fixed it",
    )
    for flag, summary in _SWITCHES.items():
        add(flag, action=BooleanOptionalAction, help=summary)
    add("--send", choices=SEND_LEVELS, help="how much text the sensor sends to a remote KB")
    add("--watch", action="append", metavar="PATH", help="lint this tool list on each save")
    for flag, summary in _FLAGS.items():
        spellings = ["-y", flag] if flag == "--yes" else [flag]
        add(*spellings, action="store_true", help=summary)


def run(args: Namespace) -> int:
    args = Namespace(**dict.fromkeys(_NEWER) | vars(args))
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
    if args.guard and args.hook is False:
        raise ForecallError(
            "--guard cannot go with --no-hook", "the guard answers through the hook"
        )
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
    key = sys.stdin.readline(2 * addresses.MAX_KEY_LENGTH) if args.key == "-" else args.key
    return Options(
        values=args.values,
        guard=args.guard,
        allow_lookup=args.allow_lookup,
        wrap=args.wrap,
        history=args.history,
        key="" if key is None else checked_key(key),
        url=args.url or "",
        local=args.local,
        hint=args.guard or args.hook,
        sensor=args.sensor,
        send=args.send or "",
        search=args.search,
        search_server=_search_server(args) if args.search else "",
    )


def _search_server(args: Namespace) -> str:
    """A client does not see this shell's variables, so the address goes into its entry."""
    from forecalld.search.service import credentials

    return credentials.server_url() if credentials.is_remote(getattr(args, "remote", False)) else ""
