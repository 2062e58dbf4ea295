import stat

import pytest

from forecalld import config, paths


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[sensor]\nenabled = true\nsend = "everything"\n', "sensor.send must be .* line 3"),
        ("# note\n[sensor]\nenabled = 1\n", "true or false .*line 3"),
        ("[kb]\nlocal = true\n[ignore]\nserver = []\n", "ignore.server is not one of .*line 4"),
        ("[kb]\nmax_megabytes = 1\n[queue]\n\nmax_megabytes = nan\n", "above 0 .*line 5"),
        ("\n[ignored]\n", "not one of the sections .*line 2"),
        ("sensor = 3\n", "must be a section .*line 1"),
        ("[redact]\n\npatterns = ['(']\n", "bad pattern.*line 3"),
        ("version = 2\n", "newer Forecall"),
        ("[sensor]\nenabled = \n", "line 2"),
        ("[ignore]\nservers = [", "line 2"),
        ("a = " + "[" * 5000, "nested"),
    ],
)
def test_bad_line_is_named(text, said):
    with pytest.raises(config.ConfigError, match=said):
        config.parse(text)


def test_without_a_file_nothing_is_recorded_or_sent():
    assert not config.load().recording(0)
    assert config.load().kb.local


def test_update_keeps_comments_and_changes_nothing_the_second_time():
    file = paths.make_state_folder() / "config.toml"
    file.write_bytes(b"\xef\xbb\xbf# mine\r\n[ignore]\r\nservers = ['a'] # why\r\n")
    assert config.update({"sensor.enabled": True, "kb.key_client": None})
    assert not config.update({"sensor.enabled": True})
    assert "servers = ['a'] # why" in file.read_text()
    assert (config.load().sensor.enabled, config.load().ignore.servers) == (True, ("a",))
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_update_leaves_a_broken_file_alone():
    file = paths.make_state_folder() / "config.toml"
    file.write_text("[sensor")
    with pytest.raises(config.ConfigError):
        config.update({"sensor.enabled": True})
    assert file.read_text() == "[sensor"
