"""`forecall search`: find the right tool for a task. `search call` is in `call.py`."""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence

from forecalld.cli.main import COMMANDS
from forecalld.cli.output import print_json, say, warn
from forecalld.cli.parsing import Parser
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.report.wording import percent
from forecalld.search import local
from forecalld.search.service import credentials, wire
from forecalld.text import counted, one_line

LINE_CHARS = 160


def run_words(words: list[str]) -> int:
    if words[:1] == ["call"]:
        from forecalld.cli.search import call

        return call.run_words(words[1:])
    args = make_parser().parse_intermixed_args(words)
    task = " ".join(args.task)
    if args.remote and (args.local or args.places):
        raise ForecallError("--remote searches no local tool lists", "leave out one of the options")
    if not (args.local or args.places) and credentials.is_remote(args.remote):
        search_remotely(task, args.runtime)
    elif not 1 <= args.limit <= local.MAX_RESULTS:
        raise ForecallError(f"cannot give {args.limit} results", f"give 1 to {local.MAX_RESULTS}")
    else:
        search_locally(task, args.places, args.limit, as_json=args.json)
    return 0


def search_locally(
    task: str, places: Sequence[str] = (), limit: int = local.DEFAULT_RESULTS, as_json: bool = False
) -> None:
    found = local.search(task, places, limit)
    for problem in found.problems:
        warn(one_line(problem))
    if as_json:
        print_json({"results": found.results})
    elif found.results:
        say("\n\n".join("\n".join(_lines(*ranked)) for ranked in enumerate(found.results, 1)))
    else:
        warn(f"nothing among {counted(found.searched, 'tool')} matches; try other words")


def search_remotely(task: str, runtime: str | None = None) -> None:
    """Prints the service's JSON, a refusal's too, since that may hold the sign-in hint."""
    from forecalld.search.service import remote_api

    local.check_task(task)
    try:
        print_json(remote_api.search(task, runtime)[1])
    except remote_api.Refused as error:
        if error.document is not None:
            print_json(error.document)
        raise


def make_parser() -> ArgumentParser:
    parser = Parser(
        prog="forecall search",
        description=COMMANDS["search"],
        epilog="`forecall search call --help` describes paid calls through a Tool Search service.",
    )
    add = parser.add_argument
    add("task", nargs="+", metavar="TASK", help="what you want done, in everyday words")
    places = "search this folder of tool lists, or this file (default: the last `dump --all`, "
    places += "and the watched files); may be repeated"
    add("--in", dest="places", action="append", default=[], metavar="DIR", help=places)
    limit = f"how many local results to give (default {local.DEFAULT_RESULTS})"
    add("--limit", type=int, default=local.DEFAULT_RESULTS, metavar="N", help=limit)
    add("--json", action="store_true", help="print the results as JSON")
    remote = f"send the task to {wire.SERVER_VARIABLE} (default {wire.DEFAULT_SERVER})"
    add("--remote", action="store_true", help=remote)
    add("--local", action="store_true", help=f"search here though {wire.SERVER_VARIABLE} is set")
    add("--runtime", metavar="NAME", help="the agent's runtime, for a remote search")
    return parser


def _lines(rank: int, result: Json) -> Iterator[str]:
    title = one_line(f"{result['server']} / {result['tool']}", LINE_CHARS)
    yield f"{rank}. {title}  ({', '.join(_facts(result))})"
    arguments = (
        f"{one['name']}{'' if one['required'] else '?'}: {one['type']}"
        for one in result["arguments"]
    )
    details = [result["description"], f"arguments: {', '.join(arguments) or 'none'}"]
    for pitfall in result["pitfalls"]:
        details.append(f"pitfall ({pitfall['count']:,}x): {pitfall['text']}")
        if pitfall["workaround"]:
            details.append(f"fix: {pitfall['workaround']}")
    yield from (f"   {one_line(detail, LINE_CHARS)}" for detail in details if detail)


def _facts(result: Json) -> Iterator[str]:
    if result["lint_score"] is not None:
        yield f"lint {result['lint_score']}"
    number = result["calls"] or result["reports"]
    if number:
        share = percent(result["failure_rate"], 1)
        yield f"{share} of {counted(number, 'call' if result['calls'] else 'report')} failed"
    else:
        yield "no calls seen"
    if result["deprecated"]:
        yield "deprecated"
