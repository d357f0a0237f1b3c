"""Runs or screens a subject's tests as the JSON file in argv[1] describes."""

from __future__ import annotations

import json
import sys
from importlib import import_module

from darn_helper import project


def main() -> None:
    del sys.path[0]
    with open(sys.argv[1], encoding="utf-8") as file:
        config = json.load(file)
    # pytest is imported later, so that a project can bring its own.
    driver = import_module("darn_helper.run_" + config["driver"])
    project.enter(config["origin"], config["import_cwd"])
    driver.main(config)


if __name__ == "__main__":
    main()
