"""The pipes to darn, over which each message is one wire field of JSON."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from typing import Any

from .journal import Journal


class Channel:
    def __init__(self) -> None:
        """Take over standard input and output, which tests must not reach."""
        self._requests = open(os.dup(0), "rb")
        self._replies = open(os.dup(1), "wb")
        null = os.open(os.devnull, os.O_RDWR)
        for fd in (0, 1, 2):
            os.dup2(null, fd)
        os.close(null)
        self._temp = tempfile.mkdtemp()
        self.journal = Journal()

    def receive(self) -> Any:
        size = self._requests.readline()
        if not size:
            os._exit(0)
        return json.loads(self._requests.read(int(size)))

    def send(self, message: object) -> None:
        body = json.dumps(message).encode()
        self._replies.write(b"%d\n%s" % (len(body), body))
        self._replies.flush()

    def fork(self) -> int:
        """Fork a child that has its own process group and temporary files, and no pipes."""
        pid = os.fork()
        if pid == 0:
            os.setpgid(0, 0)
            self._requests.close()
            self._replies.close()
            tempfile.tempdir, os.environ["TMPDIR"] = None, self._temp
            self.journal.watch()
        return pid

    def reap(self, pid: int) -> int:
        """Wait for a child, remove what it left, and return its status or minus its signal."""
        _, status = os.waitpid(pid, 0)
        try:
            os.killpg(pid, 9)
        except OSError:
            pass
        self.journal.undo()
        if not os.path.isdir(self._temp) or os.listdir(self._temp):
            shutil.rmtree(self._temp, ignore_errors=True)
            os.makedirs(self._temp, exist_ok=True)
        return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
