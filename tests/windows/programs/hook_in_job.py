"""Runs the hook, WORDS, in a job object that ends its processes when it closes, as a client may.

Prints whether the daemon that the hook started is running, before the job closes and after.
"""

import json
import subprocess
import sys

import win32api
import win32event
import win32job
from win32con import SYNCHRONIZE

from forecalld.control.daemon_client import holder_pid

breakaway, *words = sys.argv[1:]
job = win32job.CreateJobObject(None, "")
limits = win32job.QueryInformationJobObject(job, win32job.JobObjectExtendedLimitInformation)
limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | (
    win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK if breakaway == "allowed" else 0
)
win32job.SetInformationJobObject(job, win32job.JobObjectExtendedLimitInformation, limits)
# The client waits for a line, so that it is in the job before it starts the hook. It also waits
# for the hook's output to end, which it would not if the daemon held that pipe.
client = f"import subprocess as s; input(); s.run({words!r}, input=b'{{}}', capture_output=True)"
with subprocess.Popen([sys._base_executable, "-c", client], stdin=subprocess.PIPE) as process:
    win32job.AssignProcessToJobObject(job, int(process._handle))
    process.communicate(b"\n")
daemon = win32api.OpenProcess(SYNCHRONIZE, False, holder_pid())
before = win32event.WaitForSingleObject(daemon, 0) == win32event.WAIT_TIMEOUT
job.Close()
after = win32event.WaitForSingleObject(daemon, 2000) == win32event.WAIT_TIMEOUT
print(json.dumps([before, after]))
