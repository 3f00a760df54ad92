"""`tasks` against MetaSchedule's extraction, on a module that TVM already has in memory."""

from collections.abc import Iterator
from functools import partial

from tools.benchmark.harness import Bench, Case

SETUP = """
from tvm.s_tir.meta_schedule.relax_integration import extract_tasks
target = tvm.target.Target({{"kind": "llvm", "num-cores": 1}})
module = relax.transform.FuseTIR()(relax.transform.FuseOps()({module}))
pathlib.Path({dump!r}).write_text(module.script())
"""


def cases(bench: Bench) -> Iterator[Case]:
    dump = bench.scratch / "v27-decoder-32.kernels.py"
    setup = SETUP.format(
        module=bench.load(bench.corpus("models/v27-decoder-32.py")), dump=str(dump)
    )
    # The peer runs first, and writes the dump.
    peer = partial(bench.time_tvm, setup, "extract_tasks(module, target)")
    command = bench.tool, "tasks", dump
    yield Case("tasks v27-decoder-32", command, "TVM extract_tasks", peer, 25)
