"""`fuse` on Relay against TVM's FuseOps and printer, on a module that TVM has in memory."""

from collections.abc import Iterator
from functools import partial

from tools.benchmark.harness import Bench, Case

SETUP = """
from tvm import relay
text = pathlib.Path({dump!r}).read_text()
version = "" if text.startswith("#[version") else '#[version = "0.0.5"]'
module = relay.transform.InferType()(relay.parse(version + text))
"""


def cases(bench: Bench) -> Iterator[Case]:
    dump = bench.corpus("relay/v17-inception-v3-simplified.relay")
    statement = "str(relay.transform.FuseOps(2)(module))"
    peer = partial(bench.time_tvm, SETUP.format(dump=str(dump)), statement, version=17)
    command = bench.tool, "fuse", dump
    yield Case("fuse v17-inception-v3-simplified", command, "TVM FuseOps and str()", peer, 25)
