"""Whatever the layout of a file, adding keeps all that it holds and removing gives it back."""

import json
import tomllib

from hypothesis import given
from hypothesis import strategies as st

from forecalld.clients import jsonc
from forecalld.clients.catalog import CLIENTS
from forecalld.setup import hooks, instructions, json_edit, toml_edit

ENTRY = {"url": "https://a/mcp", "headers": {"Authorization": 'é "\\ \x7f'}, "args": ["a", "b"]}
GAPS = ["", "", " ", "\n", "\n  ", "\n\t", "\n\n    ", " /* c, } */", ' // "c" ]  \n', "/**/\n "]
SCALARS = [
    "1",
    "-0.50e1",
    "NaN",
    "1e999",
    "null",
    '"//"',
    '"日本"',
    '"\\ud800"',
    '"}\\","',
    "9" * 99,
]
gap = st.sampled_from(GAPS)


@st.composite
def container(draw, brackets, members):
    pieces = [draw(gap) + member + draw(gap) for member in members]
    trailing = "," + draw(gap) if members and draw(st.booleans()) else ""
    return brackets[0] + (",".join(pieces) or draw(gap)) + trailing + brackets[1]


@st.composite
def an_object(draw, values):
    names = draw(st.lists(st.sampled_from(list(values)), unique=True))
    members = [f'"{name}"{draw(gap)}:{draw(gap)}{draw(values[name])}' for name in names]
    return draw(container("{}", members))


def a_list(values):
    return st.lists(values, max_size=2).flatmap(lambda members: container("[]", members))


scalar = st.sampled_from(SCALARS)
group = an_object({"matcher": scalar, "hooks": a_list(an_object({"command": scalar}))})
settings_file = an_object(
    {
        "model": scalar,
        "mcpServers": an_object({"a": an_object({"command": scalar}), "b": a_list(scalar)}),
        "hooks": an_object({"PostToolUse": a_list(group), "Stop": a_list(group)}),
    }
)


@st.composite
def saved(draw, body, ends):
    text = draw(st.sampled_from(["", "\ufeff"])) + draw(body) + draw(st.sampled_from(ends))
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


def keeps_its_newlines(before, after):
    return "\r\n" not in before or "\n" not in after.replace("\r\n", "")


@given(saved(settings_file, GAPS), st.sampled_from(["claude-code", "cursor"]))
def test_json(original, name):
    keys, client = ("mcpServers", "forecall"), CLIENTS[name]
    text = json_edit.put(original, keys, ENTRY)
    text = hooks.set_hooks(text, original, client, sensor=True, hint=True)
    assert jsonc.loads(text)["mcpServers"]["forecall"] == ENTRY
    assert len(hooks.our_hooks(jsonc.loads(text))) == len(
        hooks.wanted_events(client, sensor=True, hint=True)
    )
    assert keeps_its_newlines(original, text)
    assert hooks.set_hooks(text, original, client, sensor=True, hint=True) == text

    text = json_edit.put(text, keys, {"command": "changed"})
    text = json_edit.prune(json_edit.remove(text, keys), keys[:1], original)
    assert hooks.set_hooks(text, original, client, sensor=False, hint=False) == original


@given(saved(an_object(dict.fromkeys("abc", scalar)), GAPS), st.sampled_from("abc"))
def test_a_member_comes_out_of_any_place_and_the_comments_around_it_stay(text, name):
    expected = {key: value for key, value in jsonc.loads(text).items() if key != name}
    edited = json_edit.remove(text, (name,))
    assert json.dumps(jsonc.loads(edited)) == json.dumps(expected)
    # At most the two around its colon go with it.
    assert sum(map(text.count, ("/*", '"c" ]'))) - sum(map(edited.count, ("/*", '"c" ]'))) <= 2


def test_a_name_that_stands_twice_comes_out_twice():
    assert json_edit.remove('{"a": 1, "b": 2, "a": 3}', ("a",)) == '{"b": 2}'


TOML_TOPS = [
    "",
    'mcp_servers.a.command = "a"\n',
    "mcp_servers = {}\n",
    'mcp_servers = { a = { command = "a,}" } }  # {mine}\n',
    "[mcp_servers]\na = { command = 'a' }\n",
    '[mcp_servers."a.b"]\ncommand = "a"\n',
]
TOML_LINES = [
    "\n",
    "# [mcp_servers.forecall]\n",
    'model = "日本" # x\n',
    "ratio = nan\n",
    'text = """\n[mcp_servers.forecall]\n"a"""""\n',
    "raw = '''\n[x]\n'''\n",
    "list = [\n  [1],\n  # ]\n]\n",
    "[[profiles]]\n",
]
toml_file = st.tuples(
    st.sampled_from(TOML_TOPS), st.lists(st.sampled_from(TOML_LINES), unique=True)
).map(lambda parts: (parts[0] + "".join(parts[1])).removesuffix("\n"))


@given(saved(toml_file, ["", "\n", "\n\n"]), st.permutations(["forecall", "forecall-search"]))
def test_toml(original, removed):
    text = toml_edit.put(original, "mcp_servers", "forecall", {"command": "first"})
    text = toml_edit.put(text, "mcp_servers", "forecall-search", {"command": "search"})
    text = toml_edit.put(text, "mcp_servers", "forecall", ENTRY)
    assert tomllib.loads(text.removeprefix("\ufeff"))["mcp_servers"]["forecall"] == ENTRY
    assert keeps_its_newlines(original, text)
    for name in removed:
        text = toml_edit.put(text, "mcp_servers", name, None)
    assert text == original


PROSE = ["\n", "# Mine", "日本", "  ", "\r", "```", f"\n{instructions.START}\nmine\n", "\udcff"]


@given(saved(st.lists(st.sampled_from(PROSE)).map("".join), ["", "\n"]))
def test_markdown(original):
    text = instructions.with_block(original)
    assert text.startswith(original)
    assert instructions.has_block(text)
    assert instructions.with_block(text) == text
    assert instructions.without_block(text) == original
