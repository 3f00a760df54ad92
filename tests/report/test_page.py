"""The interactive report, in headless Chromium, by clicks and keys."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
PROGRAM = os.environ.get("FUSESCOPE", ROOT / "build/tools/fusescope")
TENSOR = 'R.Tensor((4, 8), dtype="float32")'


def dump(statements):
    kernels = "".join(
        f"    @T.prim_func(private=True)\n    def {name}(a: T.handle, b: T.handle):\n"
        f'        T.func_attr({{"op_pattern": {kind}}})\n        T.evaluate(0)  # </script><!--\n\n'
        for name, kind in [("dense", 4), ("relu", 0)]
    )
    body = "".join(f"            {line}\n" for line in [*statements, "R.output(out)"])
    return (
        f"@I.ir_module\nclass Module:\n{kernels}    @R.function\n    def main(x: {TENSOR}):\n"
        f"        cls = Module\n        with R.dataflow():\n{body}        return out\n"
    )


def call(name, kernel, operand):
    return f"{name} = R.call_tir(cls.{kernel}, ({operand},), out_ty={TENSOR})"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def report(browser, tmp_path):
    """Opens the report of a file. The page must raise no error and ask for nothing."""
    page = browser.new_page(viewport={"width": 1500, "height": 900})
    page.set_default_timeout(30_000)
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: problems.append(dialog.message))
    page.on("request", lambda sent: "index.html" in sent.url or problems.append(sent.url))

    def open_report(path, *options, address=""):
        folder = tmp_path / "report"
        subprocess.run([PROGRAM, "report", path, "-o", folder, *options], check=True)
        page.goto((folder / "index.html").as_uri() + address)
        return page

    yield open_report
    page.close()
    assert problems == []


def test_a_call_shows_its_kind_lines_and_tir(report):
    page = report(ROOT / "examples/tiny.py")
    page.click('#before .op[data-name="main:biased"]')
    panel = page.locator("#panel")
    expect(panel.locator("h2")).to_have_text("biased (add)")
    assert page.url.endswith("#call=main:biased")
    expect(panel).to_contain_text("is elemwise")
    blocks = panel.locator("pre")
    expect(blocks.nth(0)).to_contain_text("biased = R.call_tir(cls.add")
    expect(blocks.nth(1)).to_contain_text("= cls.fused_matmul_add_relu(x, w, b)")
    expect(blocks.nth(2)).to_contain_text("def fused_matmul_add_relu(")
    expect(blocks.nth(3)).to_contain_text('T.sblock("T_add")')
    number = int(blocks.nth(0).locator("div").get_attribute("data-line"))
    assert "biased = " in (ROOT / "examples/tiny.py").read_text().splitlines()[number - 1]


def encloses(page, outer, inner):
    a, b = page.locator(outer).bounding_box(), page.locator(inner).first.bounding_box()
    return all(
        a[start] <= b[start] + 1 and b[start] + b[size] <= a[start] + a[size] + 1
        for start, size in [("x", "width"), ("y", "height")]
    )


@pytest.mark.parametrize("clicked, other", [("before", "after"), ("after", "before")])
def test_the_pictures_are_linked(report, clicked, other):
    page = report(ROOT / "examples/tiny.py")
    kernel = '.group[data-name="fused_tir_exp_sum"]'
    page.locator(f"#{clicked} text", has_text="fused_tir_exp_sum").first.click()
    expect(page.locator("#panel h2")).to_have_text("fused_tir_exp_sum")
    assert encloses(page, f"#{other} .mark", f"#{other} {kernel}")


def test_a_cut_is_explained_and_has_an_address(report):
    page = report(ROOT / "examples/tiny.py")
    page.locator('#before .cut[data-from="main:hidden"] text').first.click()
    expect(page.locator("#panel")).to_contain_text("after-anchor")
    assert page.url.endswith("#cut=main:hidden,main:flipped")
    page.reload()
    expect(page.locator("#panel h2")).to_have_text("hidden (relu) → flipped (transpose)")
    assert encloses(page, "#before .mark.blocker", '#before .op[data-name="main:flipped"]')


def test_a_cut_has_the_advice_of_its_case(report):
    page = report(ROOT / "docs/dumps/decoder.py")
    page.locator("#panel .card").first.click()
    expect(page.locator("#panel")).to_contain_text("The producer depends only on weights")


def test_missed_fusions_lead_to_their_cuts(report):
    page = report(ROOT / "examples/tiny.py", address="#call=%no-such")
    expect(page.locator("#panel .figure")).to_have_text(["1 KiB", "1 KiB", "128 B"])
    page.locator("#panel .card").last.click()
    expect(page.locator("#panel h2")).to_have_text("total (sum) → out (tir_log)")
    page.go_back()
    expect(page.locator("#panel h2")).to_have_text("Missed fusions")


def test_search_brings_a_call_into_view(report):
    page = report(ROOT / "examples/resnet18.py")
    page.keyboard.press("/")
    page.keyboard.type("MATMUL")
    expect(page.locator("#matches a")).to_have_count(2)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#panel h2")).to_contain_text("fused_matmul")
    for pane in ["#before", "#after"]:
        expect(page.locator(f"{pane} .mark")).to_be_in_viewport()


def test_keys_step_through_the_merges(report):
    page = report(ROOT / "examples/tiny.py")
    page.keyboard.press("n")
    expect(page.locator("#panel")).to_contain_text("product (matmul) joins biased (add)")
    expect(page.locator("#before .group.is-ahead")).to_have_count(1)
    for key, number in [("ArrowRight", 2), ("n", 3), ("n", 3), ("p", 2)]:
        page.keyboard.press(key)
        expect(page.locator("#panel h2")).to_have_text(f"Merge {number} of 3")
    page.keyboard.press("Escape")
    expect(page.locator(".is-ahead, .mark")).to_have_count(0)


def test_zoom_and_drag(report):
    page = report(ROOT / "examples/resnet18.py")
    picture = page.locator("#before svg")
    fitted = picture.bounding_box()
    page.keyboard.press("+")
    assert picture.bounding_box()["width"] == pytest.approx(fitted["width"] * 1.25, abs=1)
    page.keyboard.press("0")
    page.mouse.move(300, 700)
    page.mouse.down()
    page.mouse.move(300, 400, steps=5)
    page.mouse.up()
    assert picture.bounding_box()["y"] == pytest.approx(fitted["y"] - 300, abs=5)
    assert "#" not in page.url
    page.select_option("#panes", "after")
    expect(picture).to_be_hidden()


def test_a_repeat_unfolds(report, tmp_path):
    statements = [call("r0", "relu", "x")]
    for i in range(1, 13):
        statements += [call(f"d{i}", "dense", f"r{i - 1}"), call(f"e{i}", "relu", f"d{i}")]
        statements += [call(f"f{i}", "dense", f"e{i}"), call(f"g{i}", "dense", f"f{i}")]
        statements += [call(f"h{i}", "relu", f"g{i}"), call(f"r{i}", "relu", f"h{i}")]
    (tmp_path / "layers.py").write_text(dump([*statements, "out = r12"]))
    page = report(tmp_path / "layers.py", address="#call=main:d9")
    expect(page.locator("#panel")).to_contain_text("This is in a repeat")
    expect(page.locator("#before .mark")).to_have_count(1)
    assert page.locator("#before .op").count() < 20
    page.click("#panel button")
    expect(page.locator("#before .op")).to_have_count(73)
    assert encloses(page, "#before .mark", '#before .op[data-name="main:d9"]')
    page.keyboard.press("u")
    page.locator("#after .heading text", has_text="12").first.click()
    expect(page.locator("#before .op")).to_have_count(73)


def test_rebound_name_is_told_by_its_line(report, tmp_path):
    path = tmp_path / "model.py"
    path.write_text(dump([call("out", "dense", "x"), call("out", "dense", "out")]))
    page = report(path, "--no-fold")
    page.click('#before .op[data-name="main:out@18"]')
    expect(page.locator("#panel")).to_contain_text("(out,)")
    assert encloses(page, "#before .mark", '#before .op[data-name="main:out@18"]')
    page.click("#panel a[href^='#cut']")
    expect(page.locator("#panel")).to_contain_text("why FILE main:out@17 main:out@18")


def test_names_stay_text(report, tmp_path):
    name = '</script><img src=x onerror=alert(1)>"&<'
    path = tmp_path / '<b>"&名前.py'
    packed = f"out = R.call_dps_packed('{name}', (名前,), out_ty={TENSOR})"
    path.write_text(dump([call("名前", "relu", "x"), packed]))
    page = report(path, "--theme", "dark")
    expect(page.locator("h1")).to_have_text(path.name)
    page.click('#before .op[data-name="main:out"]')
    expect(page.locator("#panel h2")).to_have_text(f"out ({name})")
    page.click('#before .op[data-name="main:名前"]')
    expect(page.locator("#panel")).to_contain_text("# </script><!--")
    expect(page.locator("img")).to_have_count(0)


def test_a_wide_picture_opens_on_its_first_call(report, tmp_path):
    wide = [call(f"b{i}", "dense", "a") for i in range(12)]
    statements = [call("first", "dense", "x"), call("a", "dense", "first"), *wide]
    statements.append(f"out = ({', '.join(f'b{i}' for i in range(12))})")
    (tmp_path / "in.py").write_text(dump(statements))
    page = report(tmp_path / "in.py")
    for pane in ["#before", "#after"]:
        assert encloses(page, f"{pane} .picture", f'{pane} .op[data-name="main:first"]')
