"""`draw` against plain dot on the same graph, and a whole `report` against importing TVM."""

import json
import subprocess
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from tools.benchmark.harness import Bench, Case, Command, time_command


def plain_graph(decisions: Path) -> str:
    """A node for each call and a cluster for each fused group, with no weights."""
    records = json.loads(decisions.read_text())
    values = records["values"]
    lines = ["digraph {", "node [shape=box]"]
    calls_behind: list[set[int]] = []
    for index, value in enumerate(values):
        sources = {call for each in value["inputs"] for call in calls_behind[each]}
        calls_behind.append({index} if value["is_call"] else sources)
        if value["is_call"]:
            lines.append(f'n{index} [label="{value["runs"]}\\n{value["name"]} {value["type"]}"]')
            lines += [f"n{source} -> n{index}" for source in sorted(sources)]
    for index, group in enumerate(records["groups"]):
        calls = " ".join(f"n{each}" for each in group["values"] if values[each]["is_call"])
        if group["fused"]:
            lines.append(f'subgraph cluster_{index} {{ label="{group["name"]}"; {calls} }}')
    return "\n".join([*lines, "}"])


def time_dot(bench: Bench, dump: Path) -> float:
    folder = bench.scratch / "report"
    report: Command = [bench.tool, "report", dump, "-o", folder]
    subprocess.run(report, check=True, capture_output=True)
    graph = bench.scratch / "plain.dot"
    graph.write_text(plain_graph(folder / "decisions.json"))
    return time_command(["dot", "-Tsvg", graph])


def cases(bench: Bench) -> Iterator[Case]:
    for model, ratio, megabytes in [
        ("v27-decoder-32x8", 50, 60),
        ("v27-decoder-32", 20, None),
        ("v27-hf-bert", 5, None),
        ("v27-torchvision-resnet18", 2, None),
    ]:
        dump = bench.corpus(f"models/{model}.py")
        draw: Command = bench.tool, "draw", dump, "--view", "before", "--no-fold"
        peer = partial(time_dot, bench, dump)
        yield Case(f"draw {model}", draw, "dot -Tsvg", peer, ratio, megabytes)

    importing = cache(partial(time_command, [bench.oracle / "py27", "-c", "import tvm"], 4.0))
    for dump in sorted(bench.corpus("models").glob("*.py")):
        if not dump.name.endswith(".fused.py"):
            report: Command = bench.tool, "report", dump, "-o", bench.scratch / "report"
            least = 3 if "decoder-32" in dump.name else 1
            yield Case(f"report {dump.stem}", report, "import tvm", importing, least)
