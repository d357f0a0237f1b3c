"""Runs or screens a subject's tests as the JSON file in argv[1] describes."""

import json
import sys
from importlib import import_module

OLDEST = (3, 8)


def main() -> None:
    # This file alone must parse in an older Python.
    if sys.version_info[:2] < OLDEST:
        sys.exit("darn needs Python 3.8 or later")
    from darn_helper import project

    del sys.path[0]
    with open(sys.argv[1], encoding="utf-8") as file:
        config = json.load(file)
    if config["stage"]:
        # Under PYTHONDONTWRITEBYTECODE, each fresh import would compile every module and test again.
        sys.dont_write_bytecode = False
    # pytest is imported later, so that a project can bring its own.
    driver = import_module("darn_helper.run_" + config["driver"])
    project.enter(config["origin"], config["import_cwd"])
    driver.main(config)


if __name__ == "__main__":
    main()
