"""Timing of commands and of TVM's passes."""

import hashlib
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

# TVM takes half a minute to parse a large dump, so load() keeps each module as JSON.
TVM_PRELUDE = """
import pathlib, statistics, time, typing
import tvm
from tvm import relax, script

def load(path, cache):
    cache = pathlib.Path(cache)
    if not cache.exists():
        names = dict(I=script.ir, R=script.relax, T=script.tirx, TypeVar=typing.TypeVar)
        module = script.from_source(pathlib.Path(path).read_text(), extra_vars=names)
        cache.write_text(tvm.ir.save_json(module))
    return tvm.ir.load_json(cache.read_text())
"""

TVM_TIMER = """
times = []
for _ in range({runs}):
    start = time.perf_counter()
    {statement}
    times.append(time.perf_counter() - start)
print(statistics.median(times))
"""


@dataclass
class Case:
    name: str
    command: Command
    peer: str
    time_peer: Callable[[], float]  # in seconds
    least_ratio: float | None = None
    most_megabytes: float | None = None


def time_command(command: Command, seconds: float = 1.0) -> float:
    """The median wall time of as many runs as fit in about `seconds`, and of one at least."""
    words = [str(word) for word in command]
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        _, status = os.waitpid(
            os.posix_spawnp(words[0], words, os.environ, file_actions=silence), 0
        )
        times.append(time.perf_counter() - start)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            raise RuntimeError(f"this failed: {' '.join(words)}")
    return statistics.median(times)


def peak_megabytes(command: Command) -> float:
    result = subprocess.run(["time", "-f", "%M", *command], capture_output=True)
    return int(result.stderr.split()[-1]) / 1000


@dataclass
class Bench:
    tool: Path
    shared: Path  # holds corpus/ and large/
    oracle: Path  # holds py27 and py17
    scratch: Path  # kept between runs

    def corpus(self, name: str) -> Path:
        return self.shared / "corpus" / name

    def load(self, dump: Path) -> str:
        """Python for the module in a Relax dump, in TVM 0.27."""
        cache = self.scratch / (hashlib.sha1(dump.read_bytes()).hexdigest() + ".json")
        return f"load({str(dump)!r}, {str(cache)!r})"

    def in_tvm(self, code: str, version: int = 27) -> str:
        """Runs Python under TVM, and returns what it prints."""
        command: Command = [self.oracle / f"py{version}", "-c", TVM_PRELUDE + code]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def time_tvm(self, setup: str, statement: str, version: int = 27, runs: int = 5) -> float:
        """The median time of one line of Python, after `setup`, with the module in memory."""
        timer = TVM_TIMER.format(runs=runs, statement=statement)
        return float(self.in_tvm(setup + timer, version).split()[-1])
