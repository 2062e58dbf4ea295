"""`[ignore]` holds for every spelling and folder, and where it is unclear whose call it is."""

import json

import pytest

from forecalld.config_schema import Ignore
from forecalld.privacy.ignore import ignores_tool, unmatched
from tests.clients.test_project import git
from tests.support import events

UUID = "3f2b8c1e-9a4d-4e6b-8c7a-1d2e3f4a5b6c"


@pytest.mark.parametrize(
    ("entry", "server", "ignored"),
    [
        ("slack", "plugin:slack:slack", True),
        ("chat", "plugin:work-tools:chat", True),
        ("work-tools", "plugin_work-tools_chat", True),
        ("gmail", "claude.ai Gmail", True),
        ("google-drive", "claude_ai_Google_Drive", True),
        ("claude.ai Gmail", "claude_ai_Gmail", True),
        ("my-db*", "my_db_v2", True),
        ("büro", "b_ro", True),
        ("メール", "予定表", False),
        ("mail", "gmail", False),
        ("slack", "slack-archive", False),
        ("gmail", "unknown", True),
    ],
)
def test_a_server_is_ignored_under_every_spelling(entry, server, ignored):
    assert ignores_tool(Ignore(servers=(entry,)), server, "", "read") is ignored


@pytest.mark.parametrize(
    ("entry", "server", "tool", "ignored"),
    [
        ("get-thread", "mail", "get_thread", True),
        ("inbox_read", "mail", "inbox.read", True),
        ("gmail/inbox.*", "claude.ai Gmail", "inbox_read", True),
        ("my-mail.get-thread", "my_mail", "get_thread", True),
        ("mcp__my_mail__get_thread", "my-mail", "get-thread", True),
        ("mcp_mail_get-thread", "mail", "get-thread", True),
        ("MCP:get-thread", "mail", "get-thread", True),
        ("mail/read", "drive", "read", False),
        ("mail_read", "mail", "read", False),
    ],
)
def test_a_tool_is_ignored_under_every_spelling(entry, server, tool, ignored):
    assert ignores_tool(Ignore(tools=(entry,)), server, "", tool) is ignored


def test_entries_that_match_nothing_are_named(tmp_path):
    folders = (str(tmp_path), f"{tmp_path.parent}/*", str(tmp_path / "gone"))
    ignore = Ignore(("gmail", "npm:@acme/*", "slak"), ("inbox.read", "reed"), folders)
    servers = [("claude.ai Gmail", ""), ("hr", "npm:@acme/hr"), ("unknown", "")]
    assert unmatched(ignore, servers, [("office", "inbox_read")]) == ["slak", "reed", folders[2]]


def sent_servers(sensor, kb, ignore, calls):
    kb.stop()
    sensor.configure({f"ignore.{key}": entries for key, entries in ignore.items()})
    sensor.start()
    for call in calls:
        sensor.send(call)
    return [body["server"] for body in sensor.queued()]


def cursor_call(server, roots=("/work/open",)):
    return {
        "hook_event_name": "afterMCPExecution",
        "cursor_version": "3.0",
        "workspace_roots": list(roots),
        "mcp_server_name": server,
        "tool_name": "search",
        "tool_input": json.dumps({"in": server}),
    }


def test_aliases_that_redaction_changes_are_ignored_as_written(sensor, kb):
    calls = [events.call(alias) for alias in (UUID, "kim@example.com", "shop")]
    assert sent_servers(sensor, kb, {"servers": [UUID, "*@example.com"]}, calls) == ["shop"]


def test_a_failure_that_names_no_server_is_not_put_down_to_a_likely_one(sensor, kb):
    failure = {
        **cursor_call(""),
        "hook_event_name": "postToolUseFailure",
        "tool_name": "MCP:search",
        "error_message": "private words",
    }
    calls = [cursor_call("shop"), failure]
    assert sent_servers(sensor, kb, {"servers": ["gmail"]}, calls) == ["shop"]


def test_a_project_is_ignored_in_every_client_and_worktree(sensor, kb, tmp_path):
    private, worktree = tmp_path / "private", tmp_path / "feature"
    git(tmp_path, "init", private)
    git(private, "commit", "--allow-empty", "-m", "first")
    git(private, "worktree", "add", "--detach", worktree)
    about = {"mcp_server_name": "windsurf", "mcp_tool_name": "get", "mcp_result": "words"}
    calls = [
        cursor_call("second-root", ["/work/open", str(private)]),
        {"agent_action_name": "post_mcp_tool_use", "tool_info": about},
        events.call("devin", cwd=None, tool_response={"success": True, "output": "words"}),
        events.call("worktree", cwd=str(worktree)),
        cursor_call("open"),
    ]
    assert sent_servers(sensor, kb, {"projects": [str(private)]}, calls) == ["open"]
