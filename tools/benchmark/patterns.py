"""`fuse --backend` against TVM's FuseOpsByPattern and printer, on a module in TVM's memory."""

from collections.abc import Iterator
from functools import partial

from tools.benchmark.harness import Bench, Case


def cases(bench: Bench) -> Iterator[Case]:
    dump = bench.corpus("imported/v27-decoder-32.py")
    for backend, ratio in [("cutlass", 100), ("cublas", 40)]:
        setup = (
            f"import tvm.relax.backend.cuda.{backend}\n"
            f"patterns = relax.backend.get_patterns_with_prefix({backend!r})\n"
            f"module = {bench.load(dump)}"
        )
        statement = "relax.transform.FuseOpsByPattern(patterns)(module).script()"
        yield Case(
            f"fuse --backend {backend} {dump.stem}",
            (bench.tool, "fuse", dump, "--backend", backend),
            "TVM FuseOpsByPattern and script()",
            partial(bench.time_tvm, setup, statement, runs=3),
            ratio,
        )
