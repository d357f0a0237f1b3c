# Put into a file under test, to ask it what could be meant by a name that does not exist.
import typing as _darn_typing


def _darn_members(of: object, name: str) -> "_darn_typing.Iterator[str]":
    import builtins
    import types

    yield from builtins.dir(of)
    if builtins.isinstance(of, types.ModuleType):
        yield from _darn_homes(of.__name__.partition(".")[0], name)


def _darn_homes(package: str, name: str) -> "_darn_typing.Iterator[str]":
    """Yields the public modules that have the name: the package's own, then those that are loaded."""
    import contextlib
    import importlib
    import pathlib
    import sys

    def public(module: str) -> bool:
        return not any(part.startswith(("_", "test", "conftest")) for part in module.split("."))

    for folder in getattr(sys.modules[package], "__path__", []):
        for pattern in ("*.py", "*/*.py"):
            for file in sorted(pathlib.Path(folder).glob(pattern)):
                module = ".".join((package, *file.relative_to(folder).with_suffix("").parts))
                module = module.replace(".__init__", "")
                # Importing runs code, so only a file that may hand the name on is imported.
                with contextlib.suppress(Exception):
                    text = file.read_text(errors="replace")
                    if public(module) and (name in text or "import *" in text):
                        importlib.import_module(module)
    for module in sorted(sys.modules, key=lambda m: (m.partition(".")[0] != package, m.count("."), m)):
        names = getattr(sys.modules[module], "__dict__", {})
        if not public(module) or name not in names:
            continue
        if name in names.get("__all__", ()) or str(getattr(names[name], "__module__", "")).startswith(module):
            yield f"{module}:{name}"


def _darn_keywords(of: "_darn_typing.Callable[..., object]", name: str) -> "_darn_typing.Iterator[str]":
    import inspect
    import re

    documentation = inspect.getdoc(of) or ""
    for keyword in inspect.signature(of).parameters:
        # A parameter's entry runs on for as long as its lines are indented further.
        entry = re.search(rf"(?m)^( *)(?::param )?{keyword}\b.*\n(?:\1 +.*\n|\n)*", documentation + "\n")
        renamed = entry and re.search(rf"(?is)(?:formerly|previously|renamed|replaces).{{0,80}}\b{name}\b", entry[0])
        yield f"!{keyword}" if renamed else keyword
