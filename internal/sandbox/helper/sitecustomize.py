"""Make imports of the original project lead into its copy.

Python runs this at start-up, after the .pth files of editable installs.
"""

import os
import sys

HERE = os.path.dirname(__file__)
with open(os.path.join(HERE, "roots"), "rb") as roots:
    ORIGINAL, COPY = map(os.fsdecode, roots.read().split(b"\0"))


def moved(path: str) -> str:
    if not os.path.isabs(path) or path.startswith(os.path.dirname(HERE) + "/"):
        return path
    real = os.path.realpath(path) + "/"
    # Installed packages are not copied, and tools know them by their own path.
    if not real.startswith(ORIGINAL + "/") or "/site-packages/" in real:
        return path
    return COPY + real[len(ORIGINAL) : -1]


def find_in_copy(path: str) -> object:
    """Serve a folder that gets on a search path later, as from a conftest.py."""
    copied = moved(path)
    if copied != path:
        for hook in sys.path_hooks:
            try:
                return hook(copied)
            except ImportError:
                pass
    raise ImportError(path)


def redirect() -> None:
    try:
        # A script may have gone to the original folder, where runners would look for tests.
        os.chdir(moved(os.getcwd()))
    except OSError:
        pass
    sys.path[:] = map(moved, sys.path)
    sys.path_hooks.insert(0, find_in_copy)  # type: ignore[arg-type]
    for path in list(sys.path_importer_cache):
        if moved(path) != path:
            del sys.path_importer_cache[path]
    # The finders of setuptools, and of the editables package that Hatch and PDM use.
    tables = [getattr(module, "MAPPING", {}) for name, module in sys.modules.items() if name.startswith("__editable__")]
    for table in tables + [getattr(finder, "_redirections", {}) for finder in sys.meta_path]:
        table.update({name: moved(path) for name, path in table.items()})


def run_shadowed() -> None:
    """Run the sitecustomize that this one hides, if there is one."""
    sys.path[:] = [path for path in sys.path if path != HERE]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


redirect()
run_shadowed()
