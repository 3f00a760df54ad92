"""`fuse` against TVM's FuseOps and printer, on a module that TVM already has in memory."""

from collections.abc import Iterator
from functools import partial

from tools.benchmark.harness import Bench, Case


def cases(bench: Bench) -> Iterator[Case]:
    for model, ratio, megabytes in [
        ("v27-decoder-32x8", 40, 30),
        ("v27-decoder-32", 25, None),
        ("v27-decoder-2", None, None),
    ]:
        dump = bench.corpus(f"models/{model}.py")
        peer = partial(
            bench.time_tvm,
            f"module = {bench.load(dump)}",
            "relax.transform.FuseOps()(module).script()",
        )
        command = bench.tool, "fuse", dump
        yield Case(f"fuse {model}", command, "TVM FuseOps and script()", peer, ratio, megabytes)
