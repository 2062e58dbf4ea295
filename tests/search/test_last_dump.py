import pytest

from forecalld.search import last_dump


@pytest.mark.parametrize("damaged", [b"{", b"\xff", b"[" * 100_000], ids=["cut", "binary", "deep"])
def test_a_damaged_record_counts_as_none(tmp_path, damaged):
    last_dump.record(tmp_path, ["a.json"])
    assert last_dump.names_in(tmp_path) == ["a.json"]
    (tmp_path / last_dump.RECORD_NAME).write_bytes(damaged)
    assert last_dump.names_in(tmp_path) is None
