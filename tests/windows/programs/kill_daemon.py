"""Ends the daemon as a crash would, and prints the id that it had."""

import json
import os
import signal
import time

from forecalld.control.daemon_client import holder_pid

if pid := holder_pid():
    os.kill(pid, signal.SIGTERM)
    while holder_pid() == pid:
        time.sleep(0.01)
print(json.dumps(pid))
