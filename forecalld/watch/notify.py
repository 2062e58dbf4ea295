"""Desktop notifications, through the program that each desktop provides."""

import base64
import html
import subprocess
import sys
from contextlib import suppress
from typing import Any

from forecalld.watch import summary

TIMEOUT_SECONDS = 5
TITLE = "Forecall: a tool list got worse"
# The text arrives as arguments, so that none of it is ever read as AppleScript.
_APPLESCRIPT = (
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
)
# A toast must come from a registered program, and PowerShell is one. The text arrives in
# Base64, so that none of it is ever read as PowerShell.
_POWERSHELL = "; ".join(
    (
        "$toasts = [Windows.UI.Notifications.ToastNotificationManager, "
        "Windows.UI.Notifications, ContentType = WindowsRuntime]",
        "$page = $toasts::GetTemplateContent('ToastText02')",
        "$lines = $page.GetElementsByTagName('text')",
        f"$lines.Item(0).InnerText = '{TITLE}'",
        "$lines.Item(1).InnerText = "
        "[Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('%s'))",
        "$program = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}"
        r"\WindowsPowerShell\v1.0\powershell.exe'",
        "$toast = [Windows.UI.Notifications.ToastNotification]::new($page)",
        "$toasts::CreateToastNotifier($program).Show($toast)",
    )
)


def announce(rows: list[dict[str, Any]]) -> None:
    """One notification for all the rows. With no desktop, nothing happens."""
    lines = summary.lines(rows[0])[:4]
    if len(rows) > 1:
        lines.append(f"and {len(rows) - 1} more: see `forecall watch list`")
    body = "\n".join(line.strip() for line in lines)
    with suppress(OSError, subprocess.SubprocessError):
        subprocess.run(
            command(body, sys.platform),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=TIMEOUT_SECONDS,
            check=False,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def command(body: str, platform: str) -> list[str]:
    if platform == "win32":
        script = _POWERSHELL % base64.b64encode(body.encode(errors="replace")).decode()
        return ["powershell", "-NoProfile", "-NonInteractive", "-Command", script]
    if platform == "darwin":
        return ["osascript", "-e", _APPLESCRIPT, TITLE, body]
    # notify-send reads backslash escapes in the body, and the desktop reads markup.
    plain = html.escape(body, quote=False).replace("\\", "\\\\")
    return ["notify-send", "--app-name=Forecall", "--", TITLE, plain]
