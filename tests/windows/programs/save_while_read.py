"""Replaces FILE with TEXT while a reader has it open for a moment, as a client may."""

import json
import os
import sys
import threading
from pathlib import Path

from forecalld.files import write_atomically

file, text = Path(sys.argv[1]), sys.argv[2]
with file.open() as reader:
    other = file.with_suffix(".other")
    other.touch()
    try:
        os.replace(other, file)
        is_refused = False
    except PermissionError:
        is_refused = True
    threading.Timer(0.2, reader.close).start()
    write_atomically(file, text.encode())
print(json.dumps({"a plain replace is refused": is_refused}))
