import json

import pytest

from forecalld.connect.reply import read_reply
from forecalld.failure.result_text import result_text
from forecalld.fit.grading import failed

IMAGE = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
ERROR = {"error": "quota exceeded"}


@pytest.mark.parametrize(
    ("result", "text"),
    [
        ({"content": [IMAGE], "structuredContent": ERROR}, json.dumps(ERROR)),
        ({"content": [], "structuredContent": ERROR}, json.dumps(ERROR)),
        ({"content": [IMAGE, {"type": "text", "text": "Error: blank"}]}, "Error: blank"),
        ({"content": [{"type": "resource", "resource": {"text": "Error: x"}}]}, "Error: x"),
    ],
)
def test_the_sensor_and_a_scan_read_the_same_error(result, text):
    assert read_reply(result).text == result_text(result) == text
    assert failed(read_reply(result))


def test_a_scan_does_not_take_an_image_alone_for_an_empty_result():
    assert result_text({"content": [IMAGE]}) == ""
    assert read_reply({"content": [IMAGE]}).text == "[image]"
    assert read_reply({}).text == ""
