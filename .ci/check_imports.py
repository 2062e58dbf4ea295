"""Checks that imports run one way, as docs/architecture.md lays them out."""

import ast
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from forecalld._compat.moved import MOVED  # noqa: E402

# The modules directly in forecalld/, which every room there may import.
GROUND = "ground"
# A room may import only rooms above it in this table, and must use each permission that it has.
MAY_IMPORT = {
    GROUND: "hook",
    "net": "",
    "failure": "",
    "control": "hook",
    "wrap": "hook",
    "storage": "failure control",
    "privacy": "failure",
    "clients": "net failure",
    "sensor": "net failure storage privacy clients",
    "kb": "failure storage privacy",
    "hints": "failure kb",
    "sharing": "net failure storage privacy kb",
    "outbox": "net failure storage privacy clients sharing",
    "pipeline": "hook failure storage privacy clients sensor kb hints outbox",
    "lint": "failure kb",
    "watch": "storage lint",
    "daemon": "hook storage privacy kb outbox pipeline watch",
    "search": "net failure storage privacy kb lint watch",
    "connect": "net failure clients search",
    "fit": "net failure storage privacy kb lint connect",
    "report": "failure storage privacy clients sensor kb lint search",
    "history": "failure control storage privacy clients sensor kb pipeline report",
    "setup": "hook net control clients search",
    "doctor": "net control storage privacy clients sensor kb outbox watch connect report setup",
    "serve": "net control kb search",
    "team": "failure storage privacy kb sharing report serve",
}
MAY_IMPORT_ANY_ROOM = ("cli", "_compat")
HOOK_MAY_IMPORT = {"hook", "_signal", "_socket", "fcntl", "posix", "sys", "time"}
# These only on Windows, and the last only for annotations.
HOOK_MAY_IMPORT |= {"_thread", "_winapi", "ctypes", "msvcrt", "nt", "os", "subprocess"}
HOOK_MAY_IMPORT |= {"collections"}
# These are processes of their own, which complain on their own standard error.
MAY_PRINT = ("cli", "_compat", "daemon", "serve", "team")
ENTRY_POINTS = ("forecalld/__init__.py", "forecalld/__main__.py")


def room(module):
    top, second, *_ = [*module.split("."), ""]
    if top != "forecalld":
        return top
    return second if second and (ROOT / top / second).is_dir() else GROUND


def is_old_path(module):
    parts = module.removeprefix("forecalld.").split(".")
    paths = (".".join(parts[:end]) for end in range(1, len(parts) + 1))
    return module.startswith("forecalld.") and any(path in MOVED for path in paths)


def is_allowed(importer, module):
    top, target = module.partition(".")[0], room(module)
    if importer == "hook":
        return top in HOOK_MAY_IMPORT
    if importer == "redaction":
        return top == "redaction" or top in sys.stdlib_module_names
    if top == "tests" or is_old_path(module) or (target == "_compat" and importer != "_compat"):
        return False
    if importer in MAY_IMPORT_ANY_ROOM:
        return True
    if top not in ("forecalld", "hook"):
        return top != "argparse"
    return target in (importer, GROUND, *MAY_IMPORT[importer].split())


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            # Relative imports would slip past this check, so they are read as coming from tests.
            parent = "tests" if node.level else node.module
            yield from ((node.lineno, f"{parent}.{alias.name}") for alias in node.names)


def prints(tree):
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    return [call.lineno for call in calls if getattr(call.func, "id", "") == "print"]


def faults():
    used = set()
    for package in ("forecalld", "hook", "redaction"):
        for file in sorted((ROOT / package).rglob("*.py")):
            name, tree = file.relative_to(ROOT), ast.parse(file.read_bytes())
            if name.as_posix() in ENTRY_POINTS:
                continue
            importer = room(".".join(name.parts))
            for line, module in imports(tree):
                used.add((importer, room(module)))
                if not is_allowed(importer, module):
                    yield f"{name}:{line}: {importer} may not import {module}"
            if importer not in MAY_PRINT:
                yield from (f"{name}:{line}: {importer} may not print" for line in prints(tree))
    yield from table_faults(used)


def table_faults(used):
    above = {"hook"}
    for importer, permissions in MAY_IMPORT.items():
        for target in permissions.split():
            if target not in above:
                yield f"{importer} is allowed {target}, which is not above it"
            elif (importer, target) not in used:
                yield f"{importer} is allowed {target}, and does not use it"
        above.add(importer)


if __name__ == "__main__":
    found = list(faults())
    print("\n".join(found) or "Imports run one way.")
    sys.exit(bool(found))
