"""The C library, the Python package and the Sphinx extension, each as a whole process.

Sphinx is that of tools/docs, which must have run once.
"""

import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tools.benchmark.harness import Bench, Case, Command, time_command

TINY = Path(__file__).resolve().parents[2] / "examples/tiny.py"
PYTHON = "import sys, fusescope; fusescope.analyze(sys.argv[1]).fused()"


def with_package(bench: Bench, *command: str | Path) -> Command:
    return "env", f"PYTHONPATH={bench.tool.parent / 'python'}", *command


def time_commands(bench: Bench, dump: Path, *questions: str) -> float:
    return sum(time_command((bench.tool, *words.split(), dump)) for words in questions)


def glue_cases(bench: Bench, dump: Path) -> Iterator[Case]:
    """What each interface adds to the commands that do its work."""
    yield Case(
        f"C: groups and missed of {dump.stem}",
        (bench.tool.parent / "library/kernels", dump),
        "the two commands",
        partial(time_commands, bench, dump, "groups --json", "missed --json --top=1"),
    )
    yield Case(
        f"Python: start, analyze and fused of {dump.stem}",
        with_package(bench, sys.executable, "-c", PYTHON, dump),
        "the two commands",
        partial(time_commands, bench, dump, "groups --json", "fuse"),
    )


def make_sites(bench: Bench, name: str, texts: list[str]) -> tuple[Path, Path]:
    """The same figures as dumps for our extension, and as our DOT for Sphinx's own."""
    ours, theirs = bench.scratch / f"{name}-fusescope", bench.scratch / f"{name}-graphviz"
    for site, extension, directive, suffix in [
        (ours, "fusescope.sphinx", "fusescope", "py"),
        (theirs, "sphinx.ext.graphviz", "graphviz", "dot"),
    ]:
        shutil.rmtree(site, ignore_errors=True)
        site.mkdir()
        (site / "conf.py").write_text(
            f"extensions = [{extension!r}]\ngraphviz_output_format = 'svg'\n"
        )
        figures = (f".. {directive}:: {i}.{suffix}\n" for i in range(len(texts)))
        (site / "index.rst").write_text("Page\n====\n\n" + "".join(figures))
    for i, text in enumerate(texts):
        (ours / f"{i}.py").write_text(text)
        draw: Command = bench.tool, "draw", ours / f"{i}.py", "-o", theirs / f"{i}.dot"
        subprocess.run(draw, check=True, capture_output=True)
    return ours, theirs


def sphinx_build(bench: Bench, site: Path, is_clean: bool) -> Command:
    sphinx = bench.tool.parents[1] / "venv-docs/bin/sphinx-build"
    build = shlex.join(map(str, with_package(bench, sphinx, "-Wq", site, site / "_out")))
    clean = shlex.join(["rm", "-rf", str(site / "_out")]) if is_clean else "true"
    return "sh", "-c", f"{clean} && {build} || exit 2"


def time_build(bench: Bench, site: Path, is_clean: bool) -> float:
    return time_command(sphinx_build(bench, site, is_clean), seconds=5)


def sphinx_cases(bench: Bench, large: Path) -> Iterator[Case]:
    small = [TINY.read_text().replace("hidden", f"hidden{i}") for i in range(50)]
    for name, texts in ("50 small figures", small), (large.stem, [large.read_text()]):
        ours, theirs = make_sites(bench, name.replace(" ", "-"), texts)
        for is_clean in True, False:
            if not is_clean:
                subprocess.run(sphinx_build(bench, ours, False), check=True)
            yield Case(
                f"Sphinx: {'build' if is_clean else 'unchanged rebuild'} of {name}",
                sphinx_build(bench, ours, is_clean),
                "sphinx.ext.graphviz",
                partial(time_build, bench, theirs, is_clean),
                1 if is_clean and texts is small else None,
            )


def cases(bench: Bench) -> Iterator[Case]:
    large = bench.corpus("models/v27-decoder-32.py")
    yield from glue_cases(bench, TINY)
    yield from glue_cases(bench, large)
    yield from sphinx_cases(bench, large)
