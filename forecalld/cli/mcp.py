"""`forecall mcp`: the local KB's tools, a relay to a remote KB, or tool search, over stdio."""

import os
from argparse import ArgumentParser, Namespace

from forecalld.errors import ForecallError
from forecalld.net import addresses
from forecalld.net.addresses import KEY_VARIABLE, URL_VARIABLE


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        f"With no option and {KEY_VARIABLE} set, every message is relayed to the remote KB at "
        f"{URL_VARIABLE} (default: {addresses.HOSTED_MCP_URL})."
    )
    parser.add_argument("--local", action="store_true", help="serve this machine's KB")
    parser.add_argument("--search", action="store_true", help="serve the tool search instead")
    parser.add_argument(
        "--remote", action="store_true", help="with --search, ask a Tool Search service"
    )


def run(args: Namespace) -> int:
    if args.remote and (args.local or not args.search):
        raise ForecallError(
            "--remote goes with --search, and not with --local",
            f"to reach a remote KB, give no option and set {KEY_VARIABLE}",
        )
    if args.search:
        from forecalld.serve import search_tools

        return search_tools.run(args.remote)
    key, url = (os.environ.get(name, "").strip() for name in (KEY_VARIABLE, URL_VARIABLE))
    if key and not args.local:
        from forecalld.serve import relay

        return relay.run(url or addresses.HOSTED_MCP_URL, key)
    if url and not args.local:
        raise ForecallError(
            f"{URL_VARIABLE} is set but {KEY_VARIABLE} is not",
            "set the key too, or give --local for this machine's KB",
        )
    from forecalld.serve import kb_server

    return kb_server.run_local()
