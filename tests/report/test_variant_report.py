import random
import re

import pytest

import dihydro
from dihydro.prediction.variants import run
from dihydro.report.gathered import changes, rows
from tests.report.pages import (
    LYS,
    PHE,
    SER,
    SVG,
    as_text,
    drawings,
    other_strand,
    part,
    random_rna,
    run_report,
    table,
    texts,
    words,
    write_fasta,
)

# The gene is bases 201 to 276 of the minus strand, so its U16 is base 261.
CONTIG = {"chr": random_rna(200) + other_strand(PHE) + random_rna(200, 1)}


@pytest.fixture
def report(tmp_path):
    def make(records, *options):
        reference = write_fasta(tmp_path / "in.fa", records)
        return run_report(tmp_path, "variants", reference, *options).read_text("utf-8")

    return make


def ringed(drawing):
    """The letters that have a solid ring."""
    letter_at = {(text.get("x"), int(text.get("y")) - 4): text.text for text in drawing.iter(f"{SVG}text")}
    rings = drawing.find(f".//{SVG}g[@class='rings']")
    return "".join(
        letter_at[ring.get("cx"), int(ring.get("cy"))] for ring in rings if not ring.get("stroke-dasharray")
    )


def test_a_variant_has_both_cloverleaves_with_the_changed_base_marked(report):
    variants = [f"chr:5{CONTIG['chr'][4]}>A", "chr:263T>C", "chr:261A>G", "chr:257C>A"]
    page = report(CONTIG, "--change", *variants)
    listed = table(part(page, "effects"))
    in_order = [variants[at] for at in (2, 3, 1, 0)]  # lost, gained, none, outside
    assert listed == as_text(dihydro.variants(CONTIG, change=in_order), listed)
    _, *drawn = drawings(part(page, "pairs"))
    assert list(map(ringed, drawn)) == ["D", "C", "G", "D", "A", "G"]  # lost, gained, and then no effect
    assert "D16" in texts(drawn[0]) and "D16 lost" in texts(drawn[1])
    assert "D20 gained" in texts(drawn[3]) and "G for A14" in texts(drawn[5])
    assert "U becomes C at Sprinzl position 16: D16 lost" in words(page)
    assert "4 variants tried 1 with a D lost 1 with a D gained" in words(page)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("15GU>G", "U is deleted at Sprinzl position 17"),
        ("45G>GAA", "AA is inserted before Sprinzl position 46"),
        (f"5{PHE[4:66]}>A", "no tRNA is found here any more"),
    ],
    ids=["deletion", "insertion", "unfolded"],
)
def test_indels_are_drawn_and_spelled(report, change, said):
    section = part(report({"phe": PHE}, "--change", change), "pairs")
    assert said in words(section) and len(drawings(section)) == 3


def test_any_change_in_or_across_the_ends_of_a_gene_can_be_drawn(report):
    gene = PHE[:37] + "AAAAAACUUCGGUCAAGUU" + PHE[37:73]
    contig = random_rna(200) + gene + random_rna(100, 1) + other_strand(gene) + random_rna(200, 2)
    draw, variants = random.Random(0), set()
    for start in draw.choices([*range(194, 294), *range(386, 486), *[199, 291, 391, 483] * 10], k=90):
        ref = contig[start : start + draw.choice([1, 1, 2, 9])]
        variants.add(f"chr:{start + 1}{ref}>{random_rna(draw.choice([1, 1, 3, 9]), draw.random())}")
    page = report({"chr": contig}, "--change", *sorted(variants))
    in_gene = {row["variant"] for row in table(part(page, "effects")) if row["effect"] != "outside"}
    assert len(drawings(part(page, "pairs"))) == 2 * len(in_gene) + 1 > 100
    assert '"nan"' not in page


def test_a_change_in_a_folded_intron_rings_its_loop(report):
    gene = PHE[:37] + "AAAAAACUUCGGUCAAGUU" * 3 + PHE[37:73]
    section = part(report({"phe": gene}, "--change", f"60{gene[59]}>G"), "pairs")
    assert "becomes G in the intron: no site changes" in words(section)
    assert '"nan"' not in section and section.count('class="rings"') == 2


@pytest.mark.parametrize("model", ["default", "irnad-xgboost"])
def test_the_map_has_every_substitution_that_does_something(report, monkeypatch, model):
    monkeypatch.setattr(run, "_MUTANT_BASES_AT_ONCE", 9_000)  # so that a gene comes in several parts
    records = {"a": LYS, "b": PHE, "c": LYS}
    section = part(report(records, "--saturate", "--model", model, "--lineage", "cytosol"), "maps")
    _, lys, _ = drawings(section)
    effects = dihydro.variants({"a": LYS}, saturate=True, model=model, lineage="cytosol")
    expected = {}
    for row in effects.filter(effects["effect"] != "none").iter_rows(named=True):
        old, new = row["variant"][-3::2].replace("T", "U")
        name = f"{row['variant']}, {old} becomes {new} at Sprinzl position {row['variant_sprinzl']}"
        expected.setdefault(name, []).append(row["effect"])
    said = dict(title.text.split(": ") for title in lys.iter(f"{SVG}title"))
    assert {name: re.findall("lost|gained|weaker|stronger", what) for name, what in said.items()} == expected
    assert "lost" in said["a:16T>C, U becomes C at Sprinzl position 16"]
    assert re.search("2 identical copies .* a c ", words(section))

    letters = {text.text: int(text.get("y")) for text in lys.iter(f"{SVG}text") if int(text.get("x")) == 75}
    columns = [int(text.get("x")) for text in lys.iter(f"{SVG}text") if text.get("y") == "53"][1:]
    (sign,) = (cell[2] for cell in lys.iter(f"{SVG}g") if (cell[0].text or "").startswith("a:16T>C"))
    assert (sign.text, int(sign.get("x")), int(sign.get("y"))) == ("−", columns[15], letters["C"])


def test_the_words_name_every_d_that_is_drawn_otherwise(report, monkeypatch):
    """With a wide margin of noise, many calls change within it."""
    model = dihydro.load_model("irnad-xgboost")
    monkeypatch.setattr(type(model), "noise", 0.99, raising=False)
    changes = [f"{at}{PHE[at - 1]}>{'C' if PHE[at - 1] == 'A' else 'A'}" for at in range(5, 60)]
    section = part(report({"phe": PHE}, "--model", "irnad-xgboost", "--change", *changes), "pairs")
    for figure in section.split("<figure")[1:]:
        before, after = (set(re.findall(r"\w+", calls)) for calls in re.findall('D called at (.*?)"', figure))
        said = re.findall(r"D(\w+) (lost|gained|weaker|stronger) \(", figure)
        assert before ^ after <= {label for label, _ in said}
    mutants = {change: PHE[: at - 1] + change[-1] + PHE[at:] for at, change in enumerate(changes, 5)}
    calls = dihydro.predict({"phe": PHE} | mutants, model="irnad-xgboost")["sequence_id"].to_list()
    assert sum(calls.count(change) > calls.count("phe") for change in changes) > 3  # so the case arises


def test_the_carrier_and_the_heteroplasmy_are_shown(report, tmp_path):
    header = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t<b>P1\tP2\n"
    (tmp_path / "v.vcf").write_text(header + "chr\t261\t.\tA\tG\t.\tPASS\t.\tGT:AF\t0/1:0.31\t1:1\n")
    page = report(CONTIG, "--vcf", tmp_path / "v.vcf", "--per-sample")
    lost = [row for row in table(part(page, "effects")) if row["effect"] == "lost"]
    assert [(row["sample"], row["allele_fraction"]) for row in lost] == [("<b>P1", "0.31"), ("P2", "1.0")]
    assert "<b>P1" not in page and words(part(page, "pairs")).count("D16 lost (") == 1
    assert (
        "P1 (genotype 0/1, allele fraction 0.31), P2 (genotype 1, allele fraction 1). FILTER: PASS." in page
    )
    assert "1 variant tried 1 with a D lost" in words(page)


def test_what_is_left_out_is_said_and_matters_least(report, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROWS", 5)
    monkeypatch.setattr(changes, "MAX_PAIRS", 2)
    monkeypatch.setattr(changes, "MAX_MAPS", 1)
    page = report({"a": PHE, "b": SER, "c": SER}, "--saturate")
    assert {row["effect"] for row in table(part(page, "effects"))} <= {"lost", "gained"}
    assert "These are the 5 rows of" in words(part(page, "effects"))
    assert "There is room for 2 of the" in words(part(page, "pairs"))
    assert "leaves out 2 tRNAs" in words(part(page, "maps"))


def test_a_reference_without_trnas_gives_a_report(report):
    assert "No variant was tried" in words(report({"r": random_rna(300)}, "--saturate"))
