"""Checks that imports run one way, as docs/architecture.md lays them out."""

import ast
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The modules directly in forecalld/, which every room there may import.
SHARED = "shared"
MAY_IMPORT = {
    SHARED: "_compat",
    "storage": "daemon kb outbox watch control",
    "net": "",
    "control": "hook",
    "failure": "",
    "privacy": "failure",
    "clients": "failure net",
    "sensor": "storage net clients failure privacy",
    "kb": "storage failure privacy sharing",
    "sharing": "storage net failure privacy kb daemon outbox",
    "outbox": "storage net privacy clients sharing",
    "pipeline": "storage failure privacy clients sensor kb sharing outbox hook",
    "lint": "failure kb",
    "watch": "storage lint",
    "daemon": "storage failure privacy clients sensor kb sharing outbox pipeline watch hook",
    "setup": "net control clients hook storage search connect",
    "doctor": "storage net control clients setup outbox watch hook",
    "connect": "net failure clients cli lint search",
    "fit": "privacy storage net failure lint connect kb",
    "search": "privacy storage net failure lint kb watch",
    "report": "cli storage failure privacy clients kb",
    "serve": "net control kb search",
    "team": "storage failure privacy kb sharing report serve",
}
HOOK_MAY_IMPORT = {"hook", "_signal", "_socket", "fcntl", "posix", "sys", "time"}


def room(module):
    top, second, *_ = [*module.split("."), ""]
    if top != "forecalld":
        return top
    return second if second and (ROOT / top / second).is_dir() else SHARED


def is_allowed(importer, module):
    top, target = module.partition(".")[0], room(module)
    if importer == "hook":
        return top in HOOK_MAY_IMPORT
    if importer == "redaction":
        return top == "redaction" or top in sys.stdlib_module_names
    if importer in ("cli", "_compat") or top not in ("forecalld", "hook"):
        return top != "tests"
    return target in (importer, SHARED, *MAY_IMPORT[importer].split())


def imports(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            # Relative imports would slip past this check, so they are read as coming from tests.
            parent = "tests" if node.level else node.module
            yield from ((node.lineno, f"{parent}.{alias.name}") for alias in node.names)


def faults():
    for package in ("forecalld", "hook", "redaction"):
        for file in sorted((ROOT / package).rglob("*.py")):
            name = file.relative_to(ROOT)
            importer = "cli" if file.stem == "__main__" else room(".".join(name.parts))
            for line, module in imports(file):
                if not is_allowed(importer, module):
                    yield f"{name}:{line}: {importer} may not import {module}"


if __name__ == "__main__":
    found = list(faults())
    print("\n".join(found) or "Imports run one way.")
    sys.exit(bool(found))
