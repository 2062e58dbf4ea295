"""Serves a dead daemon's pipe with OWNER in its descriptor, and prints what a hook sent to it."""

import json
import sys
import time

import pywintypes
import win32file
import win32pipe
import win32security as security

import hook
from forecalld import paths
from hook import frame, windows

owner = windows.this_user() if sys.argv[1] == "me" else sys.argv[1]
state = paths.make_state_folder()
(state / frame.SOCKET).write_text("forecall-stand-in")
# With the lock held, the hook starts no daemon.
lock = windows.take_lock(str(state))
attributes = security.SECURITY_ATTRIBUTES()
attributes.SECURITY_DESCRIPTOR = security.ConvertStringSecurityDescriptorToSecurityDescriptor(
    f"O:{owner}D:(A;;FA;;;WD)", 1
)
name = "\\\\.\\pipe\\forecall-stand-in"
pipe = win32pipe.CreateNamedPipe(name, win32pipe.PIPE_ACCESS_DUPLEX, 0, 1, 99, 99, 0, attributes)
hook.deliver(str(state), b"raw text", time.monotonic() + 2)
try:
    print(json.dumps(win32file.ReadFile(pipe, 99)[1].decode()))
except pywintypes.error as error:
    print(json.dumps(error.strerror))
