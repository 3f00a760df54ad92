"""python3 -m tools.benchmark --oracle DIR [SET...] prints a table; a missed target fails.

DIR holds a launcher for each TVM that is a peer: py27 and py17.
"""

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path

from tools.benchmark.harness import Bench, Case, peak_megabytes, time_command


def measure(case: Case) -> bool:
    theirs = case.time_peer()
    ours = time_command(case.command)
    megabytes = peak_megabytes(case.command)
    targets = [f"{case.least_ratio:.3g}x"] if case.least_ratio else []
    targets += [f"{case.most_megabytes:g} MB"] if case.most_megabytes else []
    holds = theirs / ours >= (case.least_ratio or 0) and megabytes <= (case.most_megabytes or 1e9)
    print(
        f"| {case.name} | {ours * 1000:.1f} | {megabytes:.0f} | {case.peer} | {theirs * 1000:.1f} "
        f"| {theirs / ours:.3g}x | {', '.join(targets)}{'' if holds else ' (missed)'} |",
        flush=True,
    )
    return holds


def main() -> int:
    modules = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    parser = argparse.ArgumentParser(prog="tools.benchmark", description=__doc__)
    parser.add_argument("sets", nargs="*", default=sorted(set(modules) - {"__main__", "harness"}))
    parser.add_argument("--oracle", type=Path, required=True, help="where TVM is installed")
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds the corpus")
    parser.add_argument("--tool", type=Path, default=Path("build/tools/fusescope"))
    parser.add_argument("--scratch", type=Path, default=Path("build/benchmark"))
    parser.add_argument("--match", default="", help="only cases whose name contains this")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    folders = options.tool, options.shared, options.oracle, options.scratch
    bench = Bench(*(folder.resolve() for folder in folders))

    print("| Case | ms | MB | Peer | Peer's ms | Ratio | Target |\n|---|--:|--:|---|--:|--:|---|")
    results = [
        measure(case)
        for name in options.sets
        for case in importlib.import_module(f"tools.benchmark.{name}").cases(bench)
        if options.match in case.name
    ]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
