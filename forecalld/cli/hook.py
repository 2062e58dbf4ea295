"""`forecall hook [--sensor] [--hint]`: the hook, for those who wire it by hand.

It does not use argparse, which exits with 2 on a bad option; clients read that as "block".
"""

from contextlib import suppress

from forecalld import paths
from forecalld.errors import ForecallError

HELP = """usage: forecall hook [--sensor] [--hint]

Hands a client's event on standard input to the daemon. It always exits with 0.

  (no option)  print the hint, and record nothing
  --sensor     record the call, where config.toml consents, and print nothing
  --hint       with --sensor, print the hint as well"""


def run_words(words: list[str]) -> int:
    if "-h" in words or "--help" in words:
        print(HELP)
    else:
        import hook

        with suppress(ForecallError, RuntimeError):
            hook.main(str(paths.make_state_folder()), words)
    return 0
