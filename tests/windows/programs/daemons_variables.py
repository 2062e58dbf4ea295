"""Starts the daemon with a stand-in for its program, which notes the names in its environment."""

import os
import sys

from forecalld import paths
from hook import frame, windows

state = paths.make_state_folder()
notes = state / "variables.json"
program = f"import json, os; print(json.dumps([*os.environ]), file=open({str(notes)!r}, 'w'))"
frame.DAEMON_ARGUMENTS = ("-c", program)
os.environ["ANTHROPIC_API_KEY"] = "the client's own"
windows.launch(str(state), windows.take_lock(str(state)), detached=True).wait()
sys.stdout.write(notes.read_text())
