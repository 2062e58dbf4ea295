"""The look-up that ends a guided run, made as a client would make it."""

from forecalld import config
from forecalld.cli.output import print_error, say
from forecalld.clients.servers import KbAccess
from forecalld.connect.session import connect
from forecalld.connect.target import Target
from forecalld.errors import ForecallError
from forecalld.net import http
from forecalld.setup.program import forecall_command
from forecalld.text import one_line

SECONDS = 15
SHOWN_CHARACTERS = 400
QUESTION = {
    "server": "github",
    "tool": "create_issue",
    "mode": "preflight",
    "args_shape": {"title": {"type": "string"}},
}


def demonstrate(access: KbAccess | None) -> None:
    """None is the local KB. A failure is shown, and does not undo the setup."""
    if access is None:
        target = Target("stdio", (*forecall_command(), "mcp", "--local"))
    else:
        headers = {"Authorization": f"Bearer {access.key}"}
        network = config.network_with_saved(http.network_from_environment())
        target = Target("http", url=access.url, headers=headers, network=network)
    say()
    say("A look-up, as your agent will make before it first uses a tool:")
    say(f"  kb_lookup: {QUESTION['server']}, {QUESTION['tool']}")
    try:
        with connect(target, SECONDS) as session:
            reply = session.call("kb_lookup", QUESTION)
    except ForecallError as error:
        print_error(ForecallError(f"the look-up failed: {error}", "run `forecall doctor`"))
        return
    answer = reply.text.replace(access.key, "<SECRET>") if access else reply.text
    say(f"  answer:    {one_line(answer, SHOWN_CHARACTERS)}")
