import shutil
import threading
from contextlib import closing

import pytest

from forecalld.watch import changes as module
from forecalld.watch import notify
from forecalld.watch.relint import is_tool_list


@pytest.fixture
def detector(monkeypatch):
    """One that never sweeps, so that only events can wake it."""
    monkeypatch.setattr(module, "MIN_SWEEP_SECONDS", 3600)
    monkeypatch.setattr(module, "MAX_SWEEP_SECONDS", 3600)
    with closing(module.ChangeDetector(is_tool_list)) as made:
        yield made


def hears(detector, file, action):
    """Whether the action alone leads to a look that finds the file one byte longer."""
    size = detector.look([str(file)]).stamps[str(file)].size + 1
    idle = threading.Event()

    def follow():
        while detector.look([str(file)]).stamps[str(file)].size != size:
            idle.set()
            detector.wait()

    # Lets the wake-ups of earlier actions pass first.
    for _ in range(2):
        detector.wake()
        detector.wait()
        detector.look([str(file)])
    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    idle.wait()
    action("x" * size)
    thread.join(20)
    return not thread.is_alive()


def test_events_keep_coming_after_the_folder_is_made_anew(detector, home):
    file = home.write("a/b/tools.json", "")

    def recreate(content):
        shutil.rmtree(home.path / "a")
        home.write("a/b/tools.json", content)

    for action in (file.write_text, recreate, file.write_text, recreate, file.write_text):
        assert hears(detector, file, action)


def test_events_come_through_a_linked_folder_and_a_linked_file(detector, home):
    target = home.write("build/out.json", "")
    home.write("real/other", "").with_name("tools.json").symlink_to(target)
    (home.path / "link").symlink_to("real")
    for _ in range(2):
        file = home.path / "link" / "tools.json"
        assert hears(detector, file, lambda text: home.write("build/new", text).replace(target))


def test_a_notification_is_never_markup_or_script():
    body = '<a href="x">\\n" & do shell script'
    assert notify.command(body, "linux")[-1] == '&lt;a href="x"&gt;\\\\n" &amp; do shell script'
    assert [word for word in notify.command(body, "darwin") if "shell" in word] == [body]
