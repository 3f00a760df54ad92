"""`why`, `missed` and `check` against `fuse`: each may take twice as long."""

from collections.abc import Iterator
from functools import partial

from tools.benchmark.harness import Bench, Case, Command, time_command

QUESTIONS = [("why", "split", "reshape2"), ("missed",), ("check",)]


def cases(bench: Bench) -> Iterator[Case]:
    dump = bench.corpus("models/v27-decoder-32x8.py")
    peer = partial(time_command, (bench.tool, "fuse", dump))
    for command, *names in QUESTIONS:
        words: Command = [bench.tool, command, dump, *names]
        yield Case(f"{command} v27-decoder-32x8", words, "fusescope fuse", peer, 0.5)
