"""Lists the public names of the code in the current folder, or checks today's against names.txt.

names.txt has a line for each module, and under it an indented line for each name:

    LIMIT                   a constant, or a name that `__all__` offers
    load(path, *, keep=...) a function; `...` stands for any default
    Queue(db)               a class, and how to construct it
    Queue.put(item)         a method, as called on an instance
    Queue.size              a field, property or attribute
"""

import ast
import dis
import enum
import inspect
import sys
from importlib import import_module
from importlib.util import find_spec
from inspect import Parameter
from pathlib import Path

PACKAGES = ("forecalld", "hook", "redaction")
SNAPSHOT = Path(__file__).with_suffix(".txt")
SPECIAL_METHODS = {"__call__", "__enter__", "__exit__", "__aenter__", "__aexit__", "__iter__"}
SPECIAL_METHODS |= {"__len__", "__bool__", "__contains__", "__getitem__", "__setitem__"}
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
NAMED = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


def listing():
    for file in sorted(file for package in PACKAGES for file in Path(package).rglob("*.py")):
        name = ".".join(file.with_suffix("").parts).removesuffix(".__init__")
        yield name
        if file.stem == "__main__":
            continue
        module = import_module(name)
        assert Path(module.__file__).samefile(file), f"{name} was imported from elsewhere"
        defined = {*defined_names(ast.parse(file.read_bytes()).body)}
        public = {each for each in defined if not each.startswith("_") or each == "__version__"}
        for each in sorted({*public, *getattr(module, "__all__", ())} & {*vars(module)}):
            yield from (f"  {line}" for line in describe(each, getattr(module, each)))


def defined_names(statements):
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            for target in getattr(statement, "targets", None) or [statement.target]:
                stored = (node for node in ast.walk(target) if isinstance(node, ast.Name))
                yield from (node.id for node in stored if isinstance(node.ctx, ast.Store))
        elif isinstance(statement, ast.If | ast.Try):
            yield from defined_names([*statement.body, *statement.orelse])


def describe(name, value):
    if not (callable(value) and is_ours(value)):
        yield name
        return
    yield name + written(signature_of(value))
    if inspect.isclass(value):
        for member in sorted(members(value)):
            yield f"{name}.{member}{written(method_signature(value, member))}"


def is_ours(value):
    return str(getattr(value, "__module__", "")).partition(".")[0] in PACKAGES


def members(cls):
    """Public methods, fields and attributes, with those inherited from our own classes."""
    found = set()
    for base in filter(is_ours, cls.__mro__):
        found |= {*vars(base), *inspect.get_annotations(base)}
        if inspect.isfunction(constructor := vars(base).get("__init__")):
            steps = dis.get_instructions(constructor)
            found |= {step.argval for step in steps if step.opname == "STORE_ATTR"}
    return {name for name in found if not name.startswith("_") or name in SPECIAL_METHODS}


def signature_of(value):
    """None for what is never called directly, and for what Python cannot describe."""
    if isinstance(value, enum.EnumType) or getattr(value, "_is_protocol", False):
        return None
    try:
        return inspect.signature(value)
    except (TypeError, ValueError):
        return None


def method_signature(cls, name):
    member = inspect.getattr_static(cls, name, None)
    if isinstance(member, staticmethod | classmethod):
        return signature_of(getattr(cls, name))
    return signature_of(member.__get__(cls)) if inspect.isfunction(member) else None


def written(signature):
    if signature is None:
        return ""
    bare = [
        each.replace(annotation=each.empty, default=... if has_default(each) else each.empty)
        for each in signature.parameters.values()
    ]
    return str(inspect.Signature(bare)).replace("=Ellipsis", "=...")


def has_default(parameter):
    return parameter.default is not Parameter.empty


def accepts(today, released):
    """Whether every call that fitted the released signature still fits, with the same meaning."""
    old, new = released.parameters.values(), today.parameters.values()
    positional = [each for each in old if each.kind in POSITIONAL]
    successors = [each for each in new if each.kind in POSITIONAL]
    for was, now in zip(positional, successors, strict=False):
        if was.kind in NAMED and was.name != now.name:
            return False
    old_kinds, new_kinds = {each.kind for each in old}, {each.kind for each in new}
    if (old_kinds - new_kinds) & {Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD}:
        return False
    if Parameter.VAR_POSITIONAL in old_kinds and len(successors) > len(positional):
        return False
    every = [each for each in old if each.kind in (*POSITIONAL, *NAMED)]
    required = [each for each in every if not has_default(each)]
    for given in (every, required):
        for by_position in (POSITIONAL, [Parameter.POSITIONAL_ONLY]):
            arguments = [None for each in given if each.kind in by_position]
            keywords = {each.name: None for each in given if each.kind not in by_position}
            try:
                today.bind(*arguments, **keywords)
            except TypeError:
                return False
    return True


def fault_of(module, line):
    """What is wrong today with one line of the snapshot, or None."""
    path, bracket, parameters = line.partition("(")
    name, _, member = path.partition(".")
    if not hasattr(module, name):
        # A class that is gone is reported once, and not again for each member.
        return None if member else "is missing"
    value = getattr(module, name)
    if member and not (
        hasattr(value, member) or (inspect.isclass(value) and member in members(value))
    ):
        return "is missing"
    if not bracket:
        return None
    today = method_signature(value, member) if member else signature_of(value)
    if today is None:
        return "cannot be called"
    released = inspect.signature(eval(f"lambda {parameters.removesuffix(')')}: None"))
    return None if accepts(today, released) else f"is now {path}{written(today)}"


def module_faults(name, lines):
    try:
        if name.endswith(".__main__"):  # Importing it would run the program.
            return [] if find_spec(name) else ["cannot be found"]
        module = import_module(name)
    except ImportError as error:
        return [f"cannot be imported: {error}"]
    return [f"{line} {fault}" for line in lines if (fault := fault_of(module, line))]


def faults(snapshot):
    modules = {}
    for line in snapshot.splitlines():
        if not line.startswith(" "):
            lines = modules[line] = []
        else:
            lines.append(line.strip())
    for name, lines in modules.items():
        if found := module_faults(name, lines):
            yield "\n  ".join([name, *found])


if __name__ == "__main__":
    if sys.argv[1:] == ["list"]:
        print("\n".join(listing()))
    else:
        sys.exit("\n".join(faults(SNAPSHOT.read_text())) or 0)
