"""What differs between POSIX and Windows. `posix.py` and `windows.py` offer the same names."""

import sys

if sys.platform == "win32":
    from forecalld import windows as system
else:
    from forecalld import posix as system

__all__ = ["system"]
