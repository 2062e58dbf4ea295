"""The server's process, as this system runs it. `forecalld.system` would load too much."""

import sys

if sys.platform == "win32":
    from forecalld.wrap.windows import Server
else:
    from forecalld.wrap.posix import Server

__all__ = ["Server"]
