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
from dihydro.drawing.svg import LONGEST_LABEL, shorten
from dihydro.report import cards
from dihydro.trna.sprinzl import LABELS
from tests.browsers import DESKTOP, PHONE, chromium_only, saved
from tests.report.pages import (
    ECOLI_PHE,
    INITIATOR,
    LYS,
    PHE,
    SER,
    other_strand,
    random_rna,
    run_report,
    texts,
    write_fasta,
)

pytest_plugins = ["tests.browsers"]

YEAST = "Saccharomyces_cerevisiae_tRNA-"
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
        "knock-out": ["predict", *inputs, "--all", "--without", "Dus2"],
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
        ("iMet-CAT", sequence == "U6"),
        ("methionine", sequence == "U6"),
        ("Met", pl.lit(False)),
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
        assert bool(rows) == (text not in ("Met", "ACC", "(.*")), text
        # Of identical copies, the first that is found stands for all.
        first = expected.unique(["source", "trna"], keep="first", maintain_order=True)["sequence_id"]
        assert [name[:20] + name[-20:] for name in cloverleaves] == [name[:20] + name[-20:] for name in first]
        assert heat_map == cloverleaves
    expect(tab.locator("#sites")).to_contain_text(f"None of the {len(sites)} sites matches")
    search(tab, "lysine U8")  # never D, so in no row of the table
    assert shown(tab) == ([], ["lysine"], ["lysine"])

    for name, value, wanted in [
        ("position", "20a", sprinzl == "20a"),
        ("enzyme", "DusA", pl.col("enzyme") == "DusA"),
        ("lineage", "bacteria", pl.col("lineage") == "bacteria"),
        ("file", "human.fa", pl.col("source") == str(inputs[1])),
    ]:
        tab.get_by_role("button", name="Show everything").click()
        tab.get_by_label(f"Filter by {name}").select_option(value)
        rows, cloverleaves, heat_map = shown(tab)
        assert rows == sites.filter(wanted)["sequence_id", "sprinzl"].rows() != []
        assert len(cloverleaves) == len(heat_map) == sites.filter(wanted)["sequence_id"].n_unique()


# Every name on show, with the genes of the rows and of the drawings that a search for it finds.
_SEARCH_EVERY_NAME = """() => {
    const report = startReport(document);
    const listIn = (id) => report.lists.find((list) => list.element.closest(id));
    const [cards, rows] = [listIn("#cloverleaves"), listIn("#sites")];
    cards.limit = Infinity;
    report.search();
    const shown = ".genes li, .label, .place, #heat-map tbody th, #sites td.id";
    const names = new Set([...document.querySelectorAll(shown)].map((each) => each.textContent));
    return [...names].map((name) => {
        report.searchFor([name]);
        const drawn = [...document.querySelectorAll("#cloverleaves figure:not([hidden]) svg .label")];
        return [name, rows.found.map((row) => row.values.gene), drawn.map((label) => label.textContent)];
    });
}"""


@chromium_only
def test_every_name_shown_finds_exactly_its_own_rows_and_drawing(tab, tmp_path, monkeypatch):
    monkeypatch.setattr(cards, "WRITTEN_OUT", 2)
    ile2 = "GGCCCCUUAGCUCAGUGGUUAGAGCAGGCGACUCAUAAUCGCUUGGUCGCUGGUUCAAGUCCAGCAGGGGCCACCA"
    met = "GGCUACGUAGCUCAGUUGGUUAGAGCACAUCACUCAUAAUGAUGGGGUCACAGGUUCGAAUCCCGUCGUAGCCACCA"
    genes = [PHE, other_strand(LYS), PHE, SER, INITIATOR]
    genome = {name: random_rna(300, len(name)).join(["", *genes, ""]) for name in ("I", "IV", "IV_2")}
    lone = {"E_coli_tRNA-Met-CAT-1": ile2, "m": met, "M": met, "m-1": met, "a,b": ECOLI_PHE, "17": ECOLI_PHE}
    files = [write_fasta(tmp_path / "genome.fa", genome), write_fasta(tmp_path / "lone.fa", lone)]
    files.append(write_fasta(tmp_path / "again.fa", {"m": met, "long" * 30: ile2, MARKUP: SER}))
    sites, trnas = dihydro.predict(files), dihydro.number_trnas(files)
    tab.goto(run_report(tmp_path, "predict", *files).as_uri())

    found = tab.evaluate(_SEARCH_EVERY_NAME)
    assert {"IV_301_Phe-GAA", "I:301-376(+)", "Ile2-CAU", "Met-CAU", "m.2"} <= {name for name, *_ in found}
    for name, rows, drawn in found:
        meant = [trna for trna in trnas if name in (trna.gene, shorten(trna.gene, LONGEST_LABEL))] or [
            trna
            for trna in trnas
            if name in (trna.place, trna.id, f"{trna.isotype}-{trna.anticodon}", trna.organism)
        ]
        genes = [trna.gene for trna in meant]
        assert rows == sites.filter(pl.col("gene").is_in(genes))["gene"].to_list(), name
        assert drawn and set(drawn) <= {shorten(trna.gene, LONGEST_LABEL) for trna in meant}, name

    # A drawing that the script put together is the one that Python draws.
    search(tab, "IV_2_1053_Phe-GAA, E_coli_tRNA-Met-CAT-1")
    name, content = saved(tab, tab.locator("#cloverleaves .save:visible").last)
    (expected,) = (texts(ET.fromstring(trna.svg())) for trna in trnas if f"{trna.gene}.svg" == name)
    assert texts(ET.fromstring(content))[: len(expected)] == expected and expected[0] == "tRNA-Ile2-CAU"


@chromium_only
def test_the_search_takes_the_names_that_papers_use(tab, shared, tmp_path):
    human = shared / "inputs" / "genes" / "hg38-mitotRNAs.fa"
    tab.goto(run_report(tmp_path, "predict", human, write_fasta(tmp_path / "k.fa", {"k": LYS})).as_uri())
    for names, expected in [
        ("MT-TL1|Leu(UUR)|tRNALeu (UUR)|mt-tRNA-Leu(UUR)|trnL2|trnL-UAA|trnL2(taa)|tL(UAA)", ["Leu-UAA"]),
        ("MT-TL2|Leu(CUN)|trnL1", ["Leu-UAG"]),
        ("MT-TS1|Ser(UCN)|trnS2", ["Ser-UGA"]),
        ("MT-TS2|Ser(AGY)|trnS1", ["Ser-GCU"]),
        ("MT-TK", ["Lys-UUU"]),
        ("trnK-UUU|trnK|TRNK", ["Lys-UUU"] * 2),
        ("trnA|MT-TA", ["Ala-UGC"]),
    ]:
        for name in names.split("|"):
            search(tab, name)
            assert tab.locator("#heat-map tbody tr:not([hidden]) th").all_text_contents() == expected, name
    search(tab, "MT-TL1 D20")
    said = "Looking for isotype Leu, anticodon UAA or CAA, lineage mitochondrion, a D at 20."
    expect(tab.locator("#search-says")).to_have_text(said)


@chromium_only
def test_a_chosen_file_s_matches_are_its_own_in_the_comparison(tab, reports):
    tab.goto(reports["calls"])
    search(tab, "Phe D16")
    for file, count in [("yeast.fa", "1"), ("human.fa", "0")]:  # whose tRNA-Phe has a C there
        tab.get_by_label("Filter by file").select_option(file)
        expect(tab.locator("nav [href='#isoacceptors'] output")).to_have_text(count)


@chromium_only
def test_knocked_out_sites_are_found_in_every_view(tab, reports):
    tab.goto(reports["knock-out"])
    serine = f"{YEAST}Ser-AGA-1-1"
    for text in ("KO", "knocked out", "Dus2"):
        search(tab, text)
        rows, cloverleaves, heat_map = shown(tab)
        assert rows == [(serine, "20"), ("lysine", "20")] and cloverleaves == heat_map == [serine, "lysine"]
        for view in ("organisms", "isoacceptors", "heat-map"):
            expect(tab.locator(f"#{view} tbody .knocked:visible")).to_have_count(2)


def test_a_search_brings_its_result_into_view_and_headings_stay_there(tab, tmp_path):
    records = {f"g{at}": f"{SER[:at]}A{SER[at + 1 :]}" for at in range(80)} | {"lysine": LYS}
    address = run_report(tmp_path, "predict", write_fasta(tmp_path / "in.fa", records)).as_uri()
    for size in (DESKTOP, PHONE):
        tab.set_viewport_size(size)
        tab.goto(address)
        search(tab, "g78")
        expect(tab.locator("#cloverleaves figure:visible svg")).to_be_in_viewport(ratio=0.9)
        search(tab, "")
        tab.locator("#heat-map").get_by_role("button", name="Show all").click()
        tab.locator("#heat-map tbody tr").nth(30).evaluate("(row) => row.scrollIntoView()")
        menu, headings = (tab.locator(part).bounding_box() for part in (".finder", "#heat-map thead"))
        assert headings["y"] == pytest.approx(menu["y"] + menu["height"], abs=2)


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
    assert name == f"{YEAST}Phe-GAA-1-11.svg"
    assert f"{YEAST}Phe-GAA-1-11" in texts(ET.fromstring(content)) and "GAA-1-10" not in content
    _, content = saved(tab, tab.locator("#heat-map").get_by_role("button", name="Save SVG of the 1 found"))
    assert "1 of 6 rows that match: search “Phe-GAA-1-11”" in " ".join(texts(ET.fromstring(content)))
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
            [
                "Sprinzl position",
                "Probability of D",
                "another base",
                "no such position",
                "×3 identical copies",
            ],
        ),
        ("calls", "#organisms", ["ecoli.fa", "DusA", "enzyme unknown", "Share called D", "enzymes guessed"]),
        ("calls", "#isoacceptors", ["yeast.fa", "human.fa", "called in all", "Phe-GAA", "Sprinzl"]),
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
        "chrM:3249G>GT": "m.3250dup|m.3250T[2]|m.3250_3251insT|3250.1T|"
        "MT_3251_-/T|MT-TL1:n.21dup|chrM:3250:T:TT",
        "chrM:5709TA>T": "m.5711del|m.5710delA|5711d|NC_012920.1:5710:1:|MT_5711_A/-|MT-TN:n.19del",
        "chrM:8271_8279del": "m.8281_8289del|m.8272_8289CCCCCTCTA[1]|8281-8289d|m.8271_8279del9",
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
