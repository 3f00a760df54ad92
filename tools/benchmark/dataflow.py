"""`dataflow` against TVM's ConvertToDataflow and printer, on a model whose blocks are taken out."""

from collections.abc import Iterator
from functools import partial

from tools.benchmark.harness import Bench, Case


def cases(bench: Bench) -> Iterator[Case]:
    model = bench.load(bench.corpus("imported/v27-decoder-32.py"))
    setup = f"module = relax.transform.ToNonDataflow()({model})"
    dump = bench.scratch / "v27-decoder-32-without-blocks.py"
    if not dump.exists():
        dump.write_text(bench.in_tvm(f"{setup}\nprint(module.script())"))
    peer = partial(bench.time_tvm, setup, "relax.transform.ConvertToDataflow()(module).script()")
    command = bench.tool, "dataflow", dump
    yield Case("dataflow v27-decoder-32", command, "TVM ConvertToDataflow and script()", peer, 15)
