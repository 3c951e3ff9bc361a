import gzip
import os
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import dihydro
from dihydro.cli.main import main
from dihydro.web.app import EXAMPLE
from dihydro.web.jobs import MAX_BYTES

PHE = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
FLAGS = "gpu quic background-networking component-update sync"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("DIHYDRO_CHROMIUM") or shutil.which("chromium")
    if not program:
        reason = "needs Chromium: put `chromium` on PATH or name the program in DIHYDRO_CHROMIUM"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in FLAGS.split())]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def page(browser, url):
    """The blank form. No test may see a script fail, the policy broken, a dialog or another host."""
    faults, requests = [], []
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        yield page
    assert faults == []
    assert [asked for asked in requests if not asked.startswith((url, "file:", "blob:", "data:"))] == []


def predict(page, text=None):
    if text is not None:
        page.get_by_label("Paste RNA").fill(text)
    page.get_by_role("button", name="Predict").click()
    expect(page.locator("form")).not_to_have_attribute("aria-busy", "true")


def column(page, number):
    return page.locator(f"#sites tbody tr:not([hidden]) td:nth-child({number})").all_text_contents()


def saved(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.suggested_filename, Path(download.value.path()).read_text("utf-8")


def test_paste_and_download(page, capsys):
    page.get_by_label("Lineage").select_option("eukaryote")
    predict(page, EXAMPLE.read_text())
    assert list(map(float, column(page, 9))) == list(dihydro.predict(EXAMPLE, lineage="eukaryote")["score"])
    expect(page.locator("#cloverleaves figure:visible")).to_have_count(5)
    for format in ("tsv", "bed", "gff3"):
        main(["predict", str(EXAMPLE), "--lineage", "eukaryote", "--format", format])
        link = page.get_by_role("link", name=format.upper())
        assert saved(page, link) == (f"dihydro-sites.{format}", capsys.readouterr().out)


def test_an_upload_is_kept_for_the_next_run(page):
    upload = {
        "name": "t.fa.gz",
        "mimeType": "application/gzip",
        "buffer": gzip.compress(EXAMPLE.read_bytes()),
    }
    page.get_by_label("upload a file").set_input_files(upload)
    predict(page)
    expect(page.locator("#run")).to_contain_text("t.fa.gz: 5 records")
    page.locator("[name=model]").select_option("dhu-pred")
    page.get_by_label("Compare the three").check()
    predict(page)
    assert list(map(float, column(page, 9))) == list(dihydro.predict(EXAMPLE, model="dhu-pred")["score"])
    expect(page.locator("#comparison thead")).to_contain_text("irnad-xgboost")


def test_an_error_stands_beside_the_input_and_selects_its_line(page):
    predict(page, PHE)
    typed = f">a\n{PHE}\n>b\nACG!U\n"
    predict(page, typed)
    box = page.get_by_label("Paste RNA")
    expect(page.locator("textarea + [role=alert]")).to_contain_text("Line 4")
    expect(box).to_have_value(typed)
    expect(box).to_be_focused()
    assert box.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)") == "ACG!U"
    expect(page.locator("#result")).to_be_empty()
    predict(page, PHE)
    expect(page.locator("#error")).to_be_empty()


def test_a_large_file_is_refused(page, tmp_path):
    (tmp_path / "big.fa").write_bytes(b"A" * (MAX_BYTES + 1))
    page.get_by_label("upload a file").set_input_files(tmp_path / "big.fa")
    predict(page, PHE)
    expect(page.get_by_role("alert")).to_contain_text("limit of 20 MB")
    expect(page.get_by_label("Paste RNA")).to_have_value(PHE)


def test_the_keyboard_alone_is_enough(page):
    def press(name):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == name:
                return page.keyboard.press("Enter")
        return pytest.fail(f"Tab never reaches {name}")

    press("Load the example")
    expect(page.get_by_label("Paste RNA")).to_have_value(EXAMPLE.read_text())
    press("Predict")
    expect(page.get_by_role("heading", name="Results")).to_be_focused()
    for name in ("TSV", "Save SVG"):
        with page.expect_download():
            press(name)
    press("Position")
    positions = list(map(int, column(page, 2)))
    assert positions == sorted(dihydro.predict(EXAMPLE)["position"])


def test_a_saved_report_sorts_searches_and_saves_figures(page, tmp_path):
    variants = "".join(f">v{n}\n{PHE[:n]}C{PHE[n + 1 :]}\n" for n in (15, 16, 19, 44, 46, 58))
    (tmp_path / "in.fa").write_text(EXAMPLE.read_text() + variants + ">rna\n" + "ACUGGUCAUUAGC" * 20)
    assert main(["predict", str(tmp_path / "in.fa"), "--all", "-o", str(tmp_path / "r.html")]) == 0
    sites = dihydro.predict(tmp_path / "in.fa", all_sites=True)
    page.goto((tmp_path / "r.html").as_uri())

    assert len(column(page, 1)) == 25
    page.locator("#sites").get_by_role("button", name="Show all").click()
    for descending in (False, True):
        page.get_by_role("button", name="Score").click()
        assert list(map(float, column(page, 9))) == sorted(sites["score"], reverse=descending)
    page.get_by_label("Search the sites").fill("SER 20a")
    assert column(page, 2) == ["20"]
    page.get_by_label("Search the sites").fill("nonesuch")
    expect(page.locator("#sites")).to_contain_text("Nothing matches")
    page.get_by_label("Search the cloverleaves").fill("ecoli")
    expect(page.locator("#cloverleaves figure:visible")).to_have_count(1)
    page.locator("#heat-map text", has_text="v58").click()
    expect(page.locator("figure:target")).to_be_in_viewport()

    for figure, said in [
        ("figure:target", {"v58", "anticodon"}),
        ("#heat-map", {"20b", "v58"}),
        ("#tracks", {"rna"}),
    ]:
        name, content = saved(page, page.locator(f"{figure} .save"))
        assert name.endswith(".svg")
        assert said <= {text.text for text in ET.fromstring(content).iter("{http://www.w3.org/2000/svg}text")}


def test_a_header_stays_text(page):
    name = "<img/src=x/onerror=alert(1)><script>"
    predict(page, f">{name}\n{PHE}\n")
    assert set(column(page, 1)) == {name}
    expect(page.locator("#result img, #result script")).to_have_count(0)
    assert name in "".join(ET.fromstring(saved(page, page.locator(".card .save"))[1]).itertext())


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.get_by_label("Compare the three").check()
    predict(page, f"{EXAMPLE.read_text()}>{'x' * 300}\n{'ACUGGUCAUUAGC' * 20}")
    expect(page.locator("#tracks")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_form_works_without_scripts(browser, url):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{url}?example")
        page.get_by_role("button", name="Predict").click()
        expect(page.locator("#cloverleaves figure:visible")).to_have_count(5)
