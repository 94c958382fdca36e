"""A program on a pseudo-terminal."""

import os
import pty
import re
import select
import subprocess

from harness import PATIENCE


class Screen:
    def __init__(self, command, env, folder, **streams):
        self.master, slave = pty.openpty()
        streams = {"stdin": slave, "stdout": slave, "stderr": slave} | streams
        env = {"TERM": "xterm"} | env | {"COLUMNS": "200"}
        self.process = subprocess.Popen(command, env=env, cwd=folder, **streams)
        os.close(slave)

    def read(self, until=None):
        """What it prints from here on, up to a pattern or else its end."""
        text = ""
        while not (until and re.search(until, text)):
            assert select.select([self.master], [], [], PATIENCE)[0], text
            try:
                text += os.read(self.master, 65536).decode()
            except OSError:
                assert not until, text
                break
        return text.replace("\r\n", "\n")

    def completed(self, keys):
        """The line that a shell has after those keys."""
        # Backs up to the line's start, to print the completed words instead of running them.
        os.write(self.master, f"{keys}\x01echo GOT$?: \n".encode())
        return re.search(r"GOT\d+: (.*)\n", self.read(until=r"GOT\d+: .*\n"))[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
