"""Ten times the input may cost twelve times the time and the memory."""

import lzma
from collections.abc import Iterator
from functools import partial

from tools.benchmark.harness import Bench, Case, Command, peak_megabytes, time_command

COMMANDS = ["fuse", "groups", "missed", "check", "draw", "draw --no-fold", "report"]


def cases(bench: Bench) -> Iterator[Case]:
    usual = bench.corpus("models/v27-decoder-32.py")
    large = bench.scratch / "v27-decoder-320.py"
    large.write_bytes(lzma.decompress((bench.shared / "large" / f"{large.name}.xz").read_bytes()))
    for command in COMMANDS:
        words: Command = [bench.tool, *command.split()]
        output = ["-o", str(bench.scratch / "report")] if command == "report" else []
        peer: Command = [*words, usual, *output]
        yield Case(
            f"{command} {large.stem}",
            [*words, large, *output],
            "the same, 32 layers",
            partial(time_command, peer),
            1 / 12,
            round(12 * peak_megabytes(peer)),
        )
