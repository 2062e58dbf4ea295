"""Makes the old paths in `moved.py` importable, without a trace in the modules that they lead to.

A type checker cannot see through this, which holds our own code to the new names.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from forecalld._compat.moved import MOVED

PREFIX = "forecalld."


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def __init__(self) -> None:
        # For each module of today, the names that it has lost, and where they are.
        self._lost: dict[str, dict[str, str]] = {}
        for old, new in MOVED.items():
            module, _, name = old.partition(":")
            if name:
                self._lost.setdefault(PREFIX + MOVED.get(module, module), {})[name] = new

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name.startswith(PREFIX) and (new := MOVED.get(name.removeprefix(PREFIX))):
            return ModuleSpec(name, _OldPath(name, PREFIX + new))
        if name not in self._lost:
            return None
        spec = PathFinder.find_spec(name, path if isinstance(path, list) else None)
        if spec and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin, self._lost[name])
        return spec


class _OldPath(SourceFileLoader):
    """Both paths give the same object, so patching either one patches both."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[self.name] = import_module(self.path)


class _WithOldNames(SourceFileLoader):
    def __init__(self, name: str, path: str, lost: dict[str, str]) -> None:
        super().__init__(name, path)
        self._lost = lost

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = self._find

    def _find(self, name: str) -> object:
        if name not in self._lost:
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
        module, _, new_name = self._lost[name].partition(":")
        return getattr(import_module(PREFIX + module), new_name or name)
