"""Runs a single program under its harness, or starts a screen for it."""

from __future__ import annotations

import os
import sys
from binascii import a2b_base64
from typing import Any

from . import project
from .harness import Harness, compile_file, new_main, read
from .session import Session


def main(config: dict[str, Any]) -> None:
    session = Session(config)
    program = config["program"]
    path = program["path"]
    sys.path.insert(0, os.path.dirname(os.path.join(project.ROOT, path)))
    session.pause("imported")
    if session.stage:
        from .screen_program import screen

        screen(session, program)
    try:
        code = compile_file(path, read(path))
        harness = Harness(program["harness_path"], a2b_base64(program["harness"]))
    except (SyntaxError, ValueError) as error:
        session.load_failed(error)
    else:
        session.begin(program["harness_path"], program["harness_path"])
        session.end({"id": program["harness_path"], **harness.run(code, new_main(path), True)})
    session.finish(True)
