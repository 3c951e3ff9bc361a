"""The form, in real browsers. The report that it shows has its own tests."""

import gzip
import os
import re

import pytest
from playwright.sync_api import expect

from dihydro.cli.main import main
from dihydro.web import downloads
from dihydro.web.limits import MAX_BYTES
from dihydro.web.page import EXAMPLE
from tests.browsers import PHONE, PHONE_SIDEWAYS, chromium_only, saved
from tests.web.inputs import BEFORE_COLON, CONTIG, FASTA, PHE, TWO_ORGANISMS

pytest_plugins = ["tests.browsers"]

ONE, TWO = f">one\n{PHE}\n", f">two\n{PHE}\n"


@pytest.fixture
def page(tab, url):
    tab.goto(url)
    return tab


def press(page, name):
    page.locator("button:visible, a.button:visible").get_by_text(name, exact=True).first.click()


def predict(page, text=None):
    if text is not None:
        page.locator("#sequences").fill(text)
    page.locator("#predict").click()
    expect(page.locator("#job")).to_have_attribute("aria-busy", "false")


def shows(page, text, result):
    """Wait for this text in the box, and for the result of that name or none."""
    expect(page.locator("#sequences")).to_have_value(text)
    expect(page.locator(".results bdi")).to_have_text([result] if result else [])


def download(page, label):
    return saved(page, page.locator(".downloads").get_by_text(label, exact=True))


def drop(page, place, name, text):
    script = """(element, [name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }"""
    page.locator(place).evaluate(script, [name, text])


def test_each_result_has_its_place_in_the_history(page, url):
    page.locator("#lineage").select_option("cytosol")
    predict(page, ONE)
    shows(page, ONE, "one")
    page.get_by_label("MODOMICS").check()
    expect(page.locator("#stale")).to_be_visible()
    predict(page, TWO)
    shows(page, TWO, "two")
    expect(page.locator("#stale")).to_be_hidden()

    page.get_by_label("Search the report").fill("D17")
    page.locator("#sequences").fill(TWO + ">unfinished")
    page.reload()
    shows(page, TWO + ">unfinished", "two")
    expect(page.get_by_label("Search the report")).to_have_value("D17")
    expect(page.locator(".sites tbody tr:visible")).to_have_count(1)
    expect(page.get_by_label("MODOMICS")).to_be_checked()
    expect(page.locator("#stale")).to_be_visible()
    page.evaluate("history.back()")
    shows(page, ONE, "one")
    expect(page.locator("#lineage")).to_have_value("cytosol")
    expect(page.get_by_label("MODOMICS")).not_to_be_checked()
    expect(page.locator("#stale")).to_be_hidden()
    assert saved(page, page.locator("#cloverleaves").get_by_text("Save SVG").first)[0].endswith(".svg")
    page.evaluate("history.forward()")
    shows(page, TWO + ">unfinished", "two")
    press(page, "Put the form back")
    shows(page, TWO, "two")
    page.goto(url)
    expect(page.locator("#sequences")).to_have_value(TWO)


@pytest.mark.parametrize("opened_by", ["address", "copy"])
@chromium_only
def test_two_tabs_keep_their_own_text(page, opened_by):
    page.locator("#sequences").fill(ONE)
    with page.context.expect_page() as opened:
        # With an opener, the new tab starts with a copy of the storage, as a duplicated tab does.
        page.evaluate("features => open('/', '', features)", "noopener" if opened_by == "address" else "")
    other = opened.value
    other.wait_for_load_state()
    if opened_by == "copy":
        other.evaluate("history.replaceState(opener.history.state, '')")
    page.locator("#sequences").fill(TWO)
    other.reload()
    shows(other, ONE if opened_by == "copy" else "", None)

    other.locator("#sequences").fill(PHE)
    press(page, "Clear")
    press(page, "Undo")
    shows(page, TWO, None)
    for each, text in [(page, TWO), (other, PHE)]:
        each.reload()
        shows(each, text, None)


def test_undo_is_withdrawn_once_there_is_newer_text(page):
    page.locator("#sequences").fill(ONE)
    press(page, "Clear")
    page.locator("#sequences").fill(TWO)
    expect(page.get_by_text("Undo")).to_be_hidden()
    page.reload()
    expect(page.get_by_text("Undo")).to_be_hidden()
    page.locator("#sequences").press("Control+z")
    shows(page, TWO, None)
    page.evaluate("history.back()")
    shows(page, ONE, None)
    page.evaluate("history.forward()")
    shows(page, TWO, None)


@chromium_only
def test_text_outlasts_a_reload_when_the_storage_is_full(page):
    page.locator("#sequences").fill(ONE)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('full'); }; }")
    page.locator("#sequences").fill(TWO)
    page.reload()
    shows(page, TWO, None)


def test_a_large_file_outlasts_a_reload_or_is_asked_for_again(page, browser, tmp_path):
    (tmp_path / "big.fa").write_bytes(b"A" * (MAX_BYTES - 1000))
    predict(page, ONE)
    page.locator("#file").set_input_files(tmp_path / "big.fa")
    expect(page.locator("#files bdi")).to_have_text("big.fa")
    is_kept = browser.browser_type.name == "chromium"
    copied = "[...history.state.fileCopies.values()].some(Boolean)"
    assert not is_kept or any(page.evaluate(copied) for _ in range(1000))
    page.reload()
    shows(page, ONE, "one")
    expect(page.locator("#files")).to_contain_text("as it was when chosen" if is_kept else "choose it again")


def test_clear_and_the_example_can_be_undone(page):
    page.locator("#sequences").fill(ONE)
    press(page, "Load the example")
    shows(page, EXAMPLE.read_text(), None)
    press(page, "Clear")
    shows(page, "", None)
    page.keyboard.press("Control+z")
    shows(page, EXAMPLE.read_text(), None)
    press(page, "Undo")
    shows(page, ONE, None)


def test_files_stand_in_for_the_text_and_outlast_a_reload(page, folder, capsys):
    page.locator("#sequences").fill(ONE)
    (folder / "contig.fa.gz").write_bytes(gzip.compress(CONTIG.encode()))
    page.locator("#file").set_input_files(folder / "contig.fa.gz")
    drop(page, "#files", "copy.fa", CONTIG)
    page.locator("#annotation").set_input_files(folder / "genes.bed")
    expect(page.locator("#files bdi")).to_have_text(["contig.fa.gz", "copy.fa"])
    expect(page.locator("#sequences")).to_be_hidden()
    predict(page)
    shows(page, ONE, "contig.fa.gz and 1 more")

    page.reload()
    expect(page.locator("#annotation-list")).to_contain_text("genes.bed")
    page.locator("#lineage").select_option("cytosol")
    predict(page)
    expect(page.locator("#stale")).to_be_hidden()
    main(["predict", "contig.fa.gz", "copy.fa", "--annotation", "genes.bed", "--lineage", "cytosol"])
    assert download(page, "TSV") == ("contig-and-1-more-sites.tsv", capsys.readouterr().out)

    for _ in range(3):
        press(page, "Remove")
    expect(page.locator("#stale")).to_be_visible()
    predict(page)
    shows(page, ONE, "one")


def test_a_file_that_was_edited_is_never_read_as_it_was(page, folder):
    file = folder / "mine.fa"
    file.write_text(ONE)
    page.locator("#file").set_input_files(file)
    predict(page)
    file.write_text(TWO + ONE)
    os.utime(file, (2e9, 2e9))
    predict(page)
    if page.locator("#sequences-error").text_content():  # browsers differ on whether they read it afresh
        expect(page.locator("#sequences-error")).to_contain_text(
            re.compile("mine.fa.*changed.*Choose it again")
        )
        page.locator("#file").set_input_files(file)
        expect(page.locator("#files bdi")).to_have_text(["mine.fa"])
        predict(page)
    assert re.findall(">(one|two)", download(page, "FASTA")[1]) == ["two", "one"]


def test_a_new_run_takes_the_place_of_one_in_progress(page, slow):
    page.locator("#sequences").fill(f">slow\n{PHE}")
    page.locator("#predict").click()
    expect(page.locator("#running")).to_be_visible()
    assert slow.begun.wait(60)
    with page.expect_event("requestfailed"):
        predict(page, TWO)
    shows(page, TWO, "two")

    page.locator("#sequences").fill(f">slow\n{PHE}")
    page.locator("#predict").click()
    press(page, "Stop")
    expect(page.locator("#running")).to_be_hidden()
    shows(page, f">slow\n{PHE}", "two")

    page.locator("#predict").click()
    page.locator("#sequences").fill(ONE)
    slow.release.set()
    shows(page, ONE, "slow")
    expect(page.locator("#stale")).to_be_visible()
    expect(page.locator("#sequences")).to_be_focused()
    assert page.locator("#sequences").evaluate("box => box.selectionStart") == len(ONE)


@chromium_only
def test_an_expired_download_is_a_message(page, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_RESULTS", 1)
    predict(page, ONE)
    predict(page, TWO)
    page.evaluate("history.back()")
    shows(page, ONE, "one")
    button, error = page.locator(".downloads").get_by_text("TSV"), page.locator("#downloads-error")
    button.evaluate("button => scrollBy(0, button.getBoundingClientRect().bottom - innerHeight)")
    button.dispatch_event("click")
    expect(error).to_contain_text("no longer has one-sites.tsv. Predict again")
    expect(error).to_be_in_viewport(ratio=0.99)
    predict(page)
    assert download(page, "FASTA")[0] == "one-trnas.fa"


@chromium_only
def test_a_refused_download_is_a_sentence_that_names_it(page):
    predict(page, f">track\n{PHE}")
    page.locator(".downloads").get_by_text("BED").click()
    expect(page.locator("#downloads-error")).to_have_text(
        re.compile("^track-sites.bed cannot be written: BED")
    )


@chromium_only
def test_predict_is_in_view_on_a_small_laptop_and_a_phone(page):
    for size in (PHONE, {"width": 1366, "height": 650}):
        page.set_viewport_size(size)
        expect(page.locator("#predict")).to_be_in_viewport(ratio=0.99)
    page.get_by_label("Compare the three").focus()
    option, button = (page.locator(name).bounding_box() for name in ("#compare", "#predict"))
    assert option["y"] + option["height"] < button["y"]


def test_an_error_selects_its_character_on_a_phone_held_sideways(page):
    page.set_viewport_size(PHONE_SIDEWAYS)
    predict(page, f">\N{DNA DOUBLE HELIX}\n{PHE}\n" + ONE * 20 + f">b\n{PHE}\u200b{PHE * 3}7{PHE}\n")
    box, error = page.locator("#sequences"), page.locator("#sequences-error")
    expect(error).to_contain_text("Line 44")
    expect(error).to_be_in_viewport(ratio=0.99)
    expect(box).to_be_in_viewport(ratio=0.99)
    expect(box).to_be_focused()
    assert box.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)") == "7"
    assert box.evaluate("box => box.scrollLeft > 2000 && box.scrollTop > 500")
    press(page, "Go to “Read MODOMICS symbols”")
    page.keyboard.press("Space")
    predict(page)
    expect(error).to_be_empty()
    expect(page.locator(".results")).to_be_visible()


@chromium_only
def test_variants_have_their_own_controls(page, folder):
    page.locator("#variants").select_option("change")
    expect(page.get_by_label("Sites to list")).to_be_hidden()
    page.locator("#change").fill("116A>C")
    predict(page, CONTIG)
    expect(page.locator("#change-error")).to_contain_text("116A>C")
    expect(page.locator("#change")).to_be_focused()
    page.locator("#variants").select_option("vcf")
    page.locator("#vcf").set_input_files(folder / "calls.vcf")
    predict(page)
    expect(page.locator("#run")).to_contain_text("From calls.vcf")
    name, table = download(page, "TSV")
    assert name == "contig-with-calls-variants.tsv" and "contig:116T>C" in table


@chromium_only
def test_a_pattern_is_mended_in_place_and_goes_with_its_input(page):
    pattern = page.get_by_label("name in the header")
    pattern.fill("(a")
    predict(page, TWO_ORGANISMS)
    expect(page.locator("#organism_from-error")).to_be_in_viewport(ratio=0.99)
    expect(pattern).to_be_focused()
    pattern.fill(BEFORE_COLON)
    page.get_by_label("bacterium’s enzymes").select_option("DusB alone")
    predict(page)
    page.reload()
    expect(pattern).to_have_value(BEFORE_COLON)
    name, table = download(page, "Organisms")
    assert name.endswith("-having-DusB-organisms.tsv")
    assert {line.split("\t")[0] for line in table.splitlines()} == {"organism", "first", "second"}
    press(page, "Clear")
    expect(pattern).to_have_value("")


@chromium_only
def test_a_large_file_and_a_stopped_server_are_told_apart(page, tmp_path):
    (tmp_path / "big.fa").write_bytes(b"A" * (MAX_BYTES + 1))
    page.locator("#sequences").fill(ONE)
    page.locator("#file").set_input_files(tmp_path / "big.fa")
    predict(page)
    expect(page.locator("#sequences-error")).to_contain_text("big.fa is larger than the limit of 20 MB")
    press(page, "Use the text instead")
    page.route("**/*", lambda route: route.abort())
    predict(page)
    expect(page.locator("#predict-error")).to_contain_text("does not answer")
    shows(page, ONE, None)


@chromium_only
def test_the_keyboard_alone_is_enough(page):
    def reach(name):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == name:
                return page.keyboard.press("Enter")
        return pytest.fail(f"Tab never reaches {name}")

    reach("Load the example")
    shows(page, EXAMPLE.read_text(), None)
    reach("Predict")
    expect(page.get_by_role("heading", name="Results")).to_be_focused()
    with page.expect_download():
        reach("TSV")


@chromium_only
def test_names_stay_text_and_fit_a_phone(page):
    page.set_viewport_size(PHONE)
    name = "<img/src=x/onerror=alert(1)><script>" + "x" * 200
    drop(page, "h1", name, f">{name}\n{PHE}\n{FASTA}")
    page.get_by_label("Compare the three").check()
    predict(page)
    expect(page.locator("#files bdi")).to_have_text(name)
    expect(page.locator(".results bdi")).to_contain_text("<img/src=x")
    expect(page.locator("main img, main script")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@chromium_only
def test_the_form_works_without_scripts(browser, url):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{url}?example")
        page.get_by_role("button", name="Predict").click()
        expect(page.locator("#cloverleaves figure:visible")).to_have_count(5)
        assert download(page, "CSV")[0] == "yeast-Phe-GAA-and-4-more-sites.csv"
