import pytest

from forecalld import config, config_schema, paths


@pytest.mark.parametrize("first_line", ["version = 1\n", ""])
def test_an_older_file_is_read_and_can_be_updated(tmp_path, monkeypatch, first_line):
    def rename(document):
        document["ignore"]["servers"] = document["ignore"].pop("names")

    monkeypatch.setenv("FORECALL_HOME", str(tmp_path))
    monkeypatch.setattr(config_schema, "CONFIG_VERSION", 2)
    monkeypatch.setitem(config_schema.UPGRADES, 2, rename)
    paths.config_file().write_text(f'{first_line}# Mine.\n[ignore]\nnames = ["hr"]\n')
    assert config.load().ignore.servers == ("hr",)
    config.update({"ignore.servers": ["hr", "mail"]})
    assert config.load().ignore.servers == ("hr", "mail")
    assert "# Mine." in paths.config_file().read_text()
