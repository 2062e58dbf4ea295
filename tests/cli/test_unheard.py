"""What a command promises that agents will hear, or says that it left out, must be true."""

import pytest

from tests.support.transcripts import Conversation

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("ignore", "options", "warning"),
    [
        ('servers = ["shop"]', [], "covers these calls"),
        ('tools = ["list_*"]', ["--tool", "list_orders"], "covers these calls"),
        ('tools = ["list_*"]', [], ""),
        ('projects = ["~/shop"]', ["--repo"], "covers this folder"),
        ('projects = ["~/shop"]', [], ""),
    ],
)
def test_a_note_on_what_is_ignored_gets_a_warning(home, ignore, options, warning):
    shop = home.write("shop/.git/HEAD", "").parent.parent
    home.write(".local/state/forecall/config.toml", f"[ignore]\n{ignore}\n")
    said = home.run("kb", "note", "--server", "shop", *options, "Be kind.", cwd=shop).stderr
    assert warning in said
    assert ("[ignore]" in said) == bool(warning)


def test_calls_to_forecall_itself_are_not_called_ignored(home):
    talk = Conversation().recover()
    talk.call("kb_lookup", server="forecall")
    talk.save(home)
    assert "Left out" not in home.run("history", "import").stdout
