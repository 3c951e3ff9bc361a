import csv
import io
import shutil
import subprocess
import xml.etree.ElementTree as ET

import polars as pl
import pytest
from PIL import Image, ImageOps
from playwright.sync_api import expect

import dihydro
from dihydro.trna.sprinzl import LABELS
from tests.browsers import DESKTOP, PHONE, chromium_only, saved
from tests.report.pages import INITIATOR, LYS, PHE, SER, random_rna, run_report, texts, write_fasta

pytest_plugins = ["tests.browsers"]

YEAST = "Saccharomyces_cerevisiae_tRNA-"
ECOLI_PHE = "GCCCGGAUAGCUCAGUCGGUAGAGCAGGGGAUUGAAAAUCCCCGUGUCCUUGGUUCGAUUCCGAGUCCGGGCACCA"
MARKUP = "=<img/src=x/onerror=alert(1)>'\"&amp;"
FILES = {
    "yeast.fa": {f"{YEAST}Phe-GAA-1-{n}": PHE for n in (10, 11, 1)}
    | {f"{YEAST}Ser-AGA-1-1": SER, "U6": INITIATOR, "message": random_rna(400)},
    "human.fa": {"lysine": LYS, MARKUP: f"{PHE[:15]}C{PHE[16:]}"},
    "ecoli.fa": {"long" * 30: ECOLI_PHE},
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    return [write_fasta(folder / name, records) for name, records in FILES.items()]


@pytest.fixture(scope="module")
def reports(inputs, tmp_path_factory):
    commands = {
        "calls": ["predict", *inputs],
        "all": ["predict", *inputs, "--all"],
        "variants": ["variants", inputs[1], "--saturate"],
    }
    return {
        name: run_report(tmp_path_factory.mktemp(name), *words).as_uri() for name, words in commands.items()
    }


def column(tab, name):
    """Of the rows on show."""
    return tab.evaluate(
        """(name) => {
            const at = document.querySelector(`[data-column=${name}]`).cellIndex;
            const rows = document.querySelectorAll(".sites tbody tr:not([hidden])");
            return [...rows].map((row) => row.cells[at].textContent);
        }""",
        name,
    )


def search(tab, text):
    tab.get_by_label("Search the report").fill(text)


def shown(tab):
    """The rows of the table, and the genes of the cloverleaves and of the heat map."""
    labels = [
        tab.locator(f"{items}:not([hidden]) .label").all_text_contents()
        for items in ("#cloverleaves figure", "#heat-map tr")
    ]
    return list(zip(column(tab, "sequence_id"), column(tab, "sprinzl"), strict=True)), *labels


def test_one_search_narrows_every_part_alike(tab, reports, inputs):
    sites = dihydro.predict(inputs)
    tab.goto(reports["calls"])
    sequence, sprinzl, trna = pl.col("sequence_id"), pl.col("sprinzl"), pl.col("trna")
    for text, wanted in [
        ("D47", sprinzl == "47"),
        ("47", sprinzl == "47"),
        ("20", sprinzl == "20"),
        ("ser 20A", (sprinzl == "20a") & (trna == "Ser-AGA")),
        ("D17 D20a", sprinzl.is_in(["17", "20a"])),
        ("Phe-GAA-1-1", sequence == f"{YEAST}Phe-GAA-1-1"),
        ("Lys-TTT", trna == "Lys-UUU"),
        ("trna-lys-uuu, Ser", trna.is_in(["Lys-UUU", "Ser-AGA"])),
        ("tRNALys(UUU), serine", trna.is_in(["Lys-UUU", "Ser-AGA"])),
        ("bacterial D 20", (pl.col("lineage") == "bacteria") & (sprinzl == "20")),
        (f">{YEAST}Ser-AGA-1-1", trna == "Ser-AGA"),
        ("iMet", sequence == "U6"),
        ("Met-CAT", sequence == "U6"),
        ("U6", sequence == "U6"),
        ("dus2", pl.col("enzyme") == "Dus2"),
        ("Sacchar", sequence.str.starts_with(YEAST)),
        ("ACC", pl.lit(False)),
        ("(.*", pl.lit(False)),
    ]:
        search(tab, text)
        rows, cloverleaves, heat_map = shown(tab)
        expected = sites.filter(wanted)
        assert rows == expected["sequence_id", "sprinzl"].rows(), text
        assert bool(rows) == (text not in ("ACC", "(.*")), text
        # Of identical copies, the first that is found stands for all.
        first = expected.unique(["source", "trna"], keep="first", maintain_order=True)["sequence_id"]
        assert [name[:20] + name[-20:] for name in cloverleaves] == [name[:20] + name[-20:] for name in first]
        assert heat_map == cloverleaves
    expect(tab.locator("#sites")).to_contain_text(f"None of the {len(sites)} sites matches")
    search(tab, "lysine U8")  # never D, so in no row of the table
    assert shown(tab) == ([], ["lysine"], ["lysine"])

    for name, value, wanted in [
        ("position", "20a", sprinzl == "20a"),
        ("enzyme", "DusA", pl.col("enzyme") == "DusA (E. coli)"),
        ("lineage", "bacteria", pl.col("lineage") == "bacteria"),
        ("file", "human.fa", pl.col("source") == str(inputs[1])),
    ]:
        tab.get_by_role("button", name="Show everything").click()
        tab.get_by_label(f"Filter by {name}").select_option(value)
        rows, cloverleaves, heat_map = shown(tab)
        assert rows == sites.filter(wanted)["sequence_id", "sprinzl"].rows() != []
        assert len(cloverleaves) == len(heat_map) == sites.filter(wanted)["sequence_id"].n_unique()


def test_downloads_follow_the_search_and_say_so(tab, reports, inputs):
    tab.goto(reports["calls"])
    name, content = saved(tab, tab.get_by_role("button", name="Save CSV of all rows"))
    expected = dihydro.predict(inputs).with_columns(
        pl.col("sequence_id", "gene").replace(MARKUP, f"'{MARKUP}"),
        pl.col("source").str.extract(r"(\w+\.fa)$"),
    )
    assert name == "sites.csv"
    assert pl.read_csv(content.encode(), schema=expected.schema).equals(expected)

    search(tab, "Phe-GAA-1-11")
    name, content = saved(tab, tab.get_by_role("button", name="Save CSV of the 2 found"))
    assert [row["gene"] for row in csv.DictReader(io.StringIO(content))] == [f"{YEAST}Phe-GAA-1-11"] * 2
    name, content = saved(tab, tab.locator("#cloverleaves .save:visible"))
    assert name == f"tRNA-Phe-GAA_{YEAST}Phe-GAA-1-11.svg"
    assert f"{YEAST}Phe-GAA-1-11" in texts(ET.fromstring(content)) and "GAA-1-10" not in content
    _, content = saved(tab, tab.locator("#heat-map").get_by_role("button", name="Save SVG of the 1 found"))
    assert "1 of 3 rows that match: search “Phe-GAA-1-11”" in " ".join(texts(ET.fromstring(content)))
    assert "Ser-AGA" not in content and "GAA-1-10" not in content


def picture(content):
    """As librsvg draws it."""
    if not shutil.which("rsvg-convert"):
        pytest.skip("needs rsvg-convert, from librsvg")
    png = subprocess.run(["rsvg-convert"], input=content.encode(), capture_output=True, check=True).stdout
    return Image.open(io.BytesIO(png)).convert("L")


def test_a_saved_figure_stands_alone(tab, reports):
    figures = []
    for report, where, said in [
        ("calls", "#cloverleaves", ["Sprinzl positions", "Probability of D", "Watson–Crick"]),
        (
            "calls",
            "#heat-map",
            ["Sprinzl position", "another base", "no such position", "×3 identical copies"],
        ),
        ("calls", "#organisms", ["yeast.fa", "human.fa", "called in all", "Phe-GAA", "Sprinzl"]),
        ("calls", "#tracks", ["Position in the record", "Probability of D", "message"]),
        ("variants", "#maps", ["Sprinzl position", "New base", "a D is lost"]),
        ("variants", "#pairs", ["Reference: tRNA-Lys", "Variant: tRNA-Lys", "blue ring", "Probability of D"]),
    ]:
        if tab.url != reports[report]:
            tab.goto(reports[report])
        _, content = saved(tab, tab.locator(f"{where} .save").first)
        written = " ".join(filter(None, texts(ET.fromstring(content))))
        assert [words for words in [*said, f"dihydro {dihydro.__version__}"] if words not in written] == []
        assert content.count("<svg") == 1 and "style" not in content and "href" not in content
        figures.append(content)
    for image in map(picture, figures):
        left, top, right, bottom = ImageOps.invert(image).getbbox()
        assert min(left, top, image.width - right, image.height - bottom) >= 3  # nothing is cut off
        assert (right - left) * (bottom - top) > image.width * image.height / 2


def test_the_table_sorts_and_keeps_its_scores_in_view(tab, reports, inputs):
    sites = dihydro.predict(inputs, all_sites=True)
    tab.goto(reports["all"])
    assert len(column(tab, "score")) == 25
    tab.locator("#sites").get_by_role("button", name="Show all").click()
    for descending in (False, True):
        tab.get_by_role("button", name="Score").click()
        assert list(map(float, column(tab, "score"))) == sorted(sites["score"], reverse=descending)
    tab.get_by_role("button", name="Sprinzl").click()
    labels = list(filter(None, column(tab, "sprinzl")))
    assert labels == sorted(sites["sprinzl"].drop_nulls(), key=LABELS.index) and labels[-1][0] != "e"
    assert any(label.startswith("e") for label in labels)

    for size in (DESKTOP, PHONE):
        tab.set_viewport_size(size)
        call = tab.locator("[data-column=call]").bounding_box()
        assert call["x"] + call["width"] <= size["width"]
        assert tab.evaluate("document.documentElement.scrollWidth") <= size["width"]


@chromium_only
def test_a_row_of_the_heat_map_leads_to_its_cloverleaf_and_ids_stay_text(tab, reports):
    tab.goto(reports["calls"])
    tab.locator("#heat-map tr", has_text=MARKUP).get_by_role("link").click()
    card = tab.locator("figure:focus")
    expect(card).to_be_in_viewport()
    assert MARKUP in texts(ET.fromstring(saved(tab, card.locator(".save"))[1]))
    assert tab.url == reports["calls"] and tab.locator("img").count() == 0


@chromium_only
def test_a_printed_page_says_what_it_drops(tab, reports):
    tab.goto(reports["all"])
    search(tab, "Phe")
    assert "printed" not in tab.inner_text("body")
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 718, "height": 1000})  # A4, within its margins
    assert "Only what matches is printed: search “Phe”." in tab.inner_text("body")
    assert "The others are not printed." in tab.inner_text("#sites")
    assert "not listed while folded" in tab.inner_text("#cloverleaves")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 718


@chromium_only
def test_the_search_finds_variants_by_effect_and_place(tab, reports):
    tab.goto(reports["variants"])
    assert set(column(tab, "effect")[:6]) <= {"lost", "gained"}
    search(tab, "lysine lost 47")
    assert column(tab, "variant") == [f"lysine:47T>{base}" for base in "ACG"]
    assert tab.locator("#pairs figure:visible h3").all_text_contents() == column(tab, "variant")
    expect(tab.locator("#maps figure:visible")).to_have_count(1)
    search(tab, "eukaryote lysine")
    tab.get_by_label("Filter by enzyme").select_option("Dus2")
    assert set(column(tab, "sprinzl")) == {"20"}
    assert len(column(tab, "variant")) == tab.locator("#pairs figure:visible").count()


@chromium_only
def test_the_search_finds_a_variant_however_it_is_typed(tab, shared, tmp_path):
    """Each group is one molecule, in spellings that the command takes."""
    groups = {
        "chrM:3250T>C": "m.3250T>C|m.3250 T → C|MT-3250-T-C|chrM:3,250T>C|NC_012920.1:3249:T:C|"
        "T3250C|3250C|3250Y|"
        "NC_012920.1(MT-TL1):m.3250T>C|MT-TL1:n.21T>C|NC_012920.1(TRNL1):r.21u>c|rCRS:3249GT>GC|m.3250delinsC",
        "chrM:3250T>A": "m.3250T>A",
        "chrM:3249G>GT": "m.3250dup|m.3250_3251insT|3250.1T|MT_3251_-/T|MT-TL1:n.21dup|chrM:3250:T:TT",
        "chrM:5709TA>T": "m.5711del|m.5710delA|5711d|NC_012920.1:5710:1:|MT_5711_A/-|MT-TN:n.19del",
        "chrM:8271_8279del": "m.8281_8289del|8281-8289d|m.8271_8279del9",
        "chrM:16071_500del": "m.16071_500del",
        "chrM:4381A>G": "MT-TQ:n.20T>C|26:4381A>G",
    }
    lines = ["3250 . T C,A", "3249 . G GT", "5709 . TA T", "8270 . C <DEL> . . END=8279", "4381 . A G"]
    lines.append("16070 . A <DEL> . . END=500")
    (tmp_path / "v.vcf").write_text("".join(f"chrM {line}\n" for line in lines))
    genome = shared / "data/mitogenomes/Homo_sapiens_mitochondrion.gb"
    assert "mismatch" not in dihydro.variants(genome, change="|".join(groups.values()).split("|"))["effect"]
    tab.goto(run_report(tmp_path, "variants", genome, "--vcf", tmp_path / "v.vcf").as_uri())
    for variant, spellings in groups.items():
        for typed in [variant, *spellings.split("|")]:
            search(tab, typed)
            assert set(column(tab, "variant")) == {variant}, typed
            drawn = tab.locator("#pairs figure:visible h3").all_text_contents()
            assert drawn == [variant] * (column(tab, "effect") != ["outside"]), typed
    search(tab, "chr6:3250T>C")
    assert column(tab, "variant") == []
    search(tab, "")
    tab.set_viewport_size({"width": 360, "height": 700})
    assert (
        tab.eval_on_selector_all("td.variant", "cells => cells.map(c => c.scrollWidth <= c.clientWidth)")
        == [True] * 7
    )


@chromium_only
def test_a_report_shows_everything_without_its_script(browser, reports, inputs):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(reports["all"])
        assert page.locator(".sites tbody tr:visible").count() == len(dihydro.predict(inputs, all_sites=True))
        assert page.locator(".save:visible, .filters:visible").count() == 0
