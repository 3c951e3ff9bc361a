import itertools
import random
import xml.etree.ElementTree as ET
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import dihydro
from dihydro.drawing import svg
from dihydro.drawing.layout import BASE_RADIUS, lay_out
from dihydro.trna.shapes import KINDS
from dihydro.trna.sprinzl import COLUMN, run

EXAMPLES = Path(__file__).parents[2] / "examples" / "trnas.fa"
PHE = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
PHE_INTRON = "AAAAAACUUCGGUCAAGUU"
SVG = "{http://www.w3.org/2000/svg}"


def least_gap(labels):
    points, radii = lay_out(tuple(labels)).bases()
    assert len(points) == len(labels)
    drawn = ~np.isnan(points)
    assert all(label == "i" for label in itertools.compress(labels, ~drawn))
    points, radii = points[drawn], radii[drawn]
    gaps = np.abs(points[:, None] - points) - radii[:, None] - radii
    return gaps[np.triu_indices(len(points), 1)].min()


def texts(drawing):
    return [element.text for element in ET.fromstring(drawing).iter(f"{SVG}text")]


def test_no_two_bases_of_a_real_trna_overlap(shared):
    files = [*shared.glob("inputs/*/*.fa"), *shared.glob("inputs/*/*.fna.gz")]
    whole = pl.read_csv(shared / "reference" / "whole-trna.tsv", separator="\t")["sequence"].to_list()
    trnas = dihydro.number_trnas([*files, *whole])
    shapes = {trna.sprinzl: trna for trna in trnas}
    assert len(trnas) > 2500
    assert len(shapes) > 150
    assert [trna.id for labels, trna in shapes.items() if least_gap(labels) < 0] == []
    for trna in shapes.values():
        assert {f"D{label}" for label in trna.calls} <= set(texts(trna.svg()))


@pytest.mark.parametrize("kind", KINDS)
def test_no_two_bases_overlap_in_any_shape_that_can_be_fitted(kind):
    draw = random.Random(kind)
    for _ in range(200):
        labels = sorted({label for shapes in KINDS[kind] for label in draw.choice(shapes)}, key=COLUMN.get)
        labels = ["-1"] * draw.randrange(2) + labels + list(run(74, 76))[: draw.randrange(4)]
        if draw.random() < 0.4:
            at = draw.choice([labels.index("37") + 1, draw.randrange(1, len(labels))])
            labels[at:at] = ["i"] * draw.choice([1, 3, 8, 14, 20, 24, 25, 200])
        elif draw.random() < 0.4:
            labels = labels[draw.randrange(len(labels) - 18) :][: draw.randrange(18, 60)]
        assert least_gap(labels) >= 0, labels


def test_the_arms_point_the_way_textbooks_draw_them():
    (trna,) = dihydro.number_trnas(PHE)
    points, _ = lay_out(trna.sprinzl).bases()
    assert points.real.argmin() + 1 in range(14, 22)  # D-loop on the left
    assert points.real.argmax() + 1 in range(54, 61)  # T-loop on the right
    assert points.imag.argmax() + 1 == 35  # the anticodon's middle at the bottom
    assert points.imag.argmin() + 1 == 76
    steps = np.abs(np.diff(points))
    assert steps.min() > 2 * BASE_RADIUS and steps.max() < 1.5


def test_a_drawing_has_every_base_pair_and_score():
    (trna,) = dihydro.number_trnas(PHE)
    drawing = ET.fromstring(trna._repr_svg_())
    letters = "".join(text.text for text in drawing.find(f".//{SVG}g[@pointer-events]"))
    assert letters.replace("D", "U") == PHE
    assert [str(at) for at, letter in enumerate(letters, 1) if letter == "D"] == trna.calls != []
    discs = [disc for disc in drawing.iter(f"{SVG}circle") if len(disc)]
    scores = [score for score in trna.scores if score is not None]
    assert [disc.get("fill") for disc in discs] == [svg.shade(score) for score in scores]
    assert len(discs) == PHE.count("U")
    # The crystal structure's 21 pairs: G4·U69 is the dot.
    dashes = drawing.find(f".//{SVG}path[@stroke-width='1.6']").get("d").count("M")
    assert (dashes, len(list(drawing.iter(f"{SVG}circle"))) - len(discs)) == (20, 1)
    assert {"5′", "3′", "anticodon", "30", "70", "tRNA-Phe-GAA"} <= set(texts(trna.svg()))


def test_objects_agree_with_the_tables():
    trnas = dihydro.number_trnas(EXAMPLES, lineage="eukaryote")
    sites = dihydro.predict(EXAMPLES, lineage="eukaryote", all_sites=True)
    assert [
        (trna.id, trna.start + at, trna.sprinzl[at], score)
        for trna in trnas
        for at, score in enumerate(trna.scores)
        if score is not None
    ] == sites.select("sequence_id", "position", "sprinzl", "score").rows()
    assert [trna.structure for trna in trnas] == dihydro.find_trnas(EXAMPLES)["structure"].to_list()
    assert trnas._repr_html_().count("<svg") == 5


def test_a_gene_on_the_minus_strand_is_drawn_as_its_transcript():
    gene = PHE[:37] + PHE_INTRON + PHE[37:73]
    other_strand = gene[::-1].translate(str.maketrans("ACGU", "UGCA"))
    (trna,) = dihydro.number_trnas({"chr": "C" * 300 + other_strand + "C" * 300})
    (mature,) = dihydro.number_trnas(PHE[:73])
    assert (trna.sequence, trna.place) == (gene, "chr:301-392(-)")
    assert trna.scores[:37] + trna.scores[56:] == mature.scores
    assert "".join(text for text in texts(trna.svg()) if text in "acgu") == PHE_INTRON.lower()


def test_a_long_intron_is_folded_and_named():
    (trna,) = dihydro.number_trnas(PHE[:37] + PHE_INTRON * 3 + PHE[37:73])
    assert "intron, 57 nt" in texts(trna.svg())
    called_inside = replace(trna, scores=(*trna.scores[:50], 0.9, *trna.scores[51:]))
    assert "intron, 57 nt, 1 D" in texts(called_inside.svg())
    assert sum(len(text) == 1 and text.isalpha() for text in texts(trna.svg())) == 73


def test_a_call_in_an_intron_has_its_score():
    gene = PHE[:37] + PHE_INTRON + PHE[37:73]
    for record in (gene, gene[::-1].translate(str.maketrans("ACGU", "UGCA"))):
        (trna,) = dihydro.number_trnas(record, model="irnad-xgboost")
        called = dihydro.predict(record, model="irnad-xgboost").filter(sprinzl="i")["score"]
        assert sorted(filter(None, trna.scores[37:56])) == sorted(called) != []


def test_a_fragment_and_unknown_bases_are_drawn_as_they_are():
    fragment, unknown = dihydro.number_trnas([PHE[:33], PHE[:57] + "N" + PHE[58:]])
    assert fragment.name == "tRNA fragment"
    assert sum(len(text) == 1 and text.isalpha() for text in texts(fragment.svg())) == 33
    assert texts(unknown.svg()).count("N") == 1


@pytest.mark.parametrize("name", ["<script>alert(1)</script>", "a;b=c%&amp;", "]]>\"'", "Ψ\x01\uffff"])
def test_an_id_stays_text_in_a_saved_drawing(name, tmp_path):
    dihydro.number_trnas({name: PHE})[0].save_svg(tmp_path / "a.svg")
    assert name.replace("\x01\uffff", "\ufffd\ufffd") in texts((tmp_path / "a.svg").read_bytes())


def luminance(colour, vision):
    channels = np.array(list(bytes.fromhex(colour[1:] if len(colour) == 7 else colour[1] * 6))) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ vision


# How bright the three primaries look: in WCAG, then without red cones and without green ones (roughly).
@pytest.mark.parametrize("vision", [(0.2126, 0.7152, 0.0722), (0.11, 0.78, 0.11), (0.34, 0.63, 0.03)])
def test_shades_darken_steadily_for_every_kind_of_colour_vision(vision):
    assert np.all(np.diff([luminance(svg.shade(step / 20), vision) for step in range(21)]) < -0.01)


def test_text_on_every_shade_has_the_contrast_that_wcag_asks():
    for score in np.linspace(0, 1, 101):
        dark, light = sorted(
            luminance(paint(score), (0.2126, 0.7152, 0.0722)) for paint in (svg.shade, svg.ink_on)
        )
        assert (light + 0.05) / (dark + 0.05) >= 4.5, score


@pytest.mark.parametrize(
    ("score", "shown"), [(0.4999, "0.49"), (0.5, "0.50"), (0.999, ">0.99"), (0, "<0.01")]
)
def test_a_brief_score_never_misleads(score, shown):
    assert svg.brief(score) == shown


def test_only_a_trna_that_has_its_record_to_itself_goes_without_a_span():
    gene = PHE[:73]
    alanine = "GGGGCUAUAGCUCAGCUGGGAGAGCGCUUGCAUGGCAUGCAAGAGGUCAGCGGUUCGAUCCCGCUUAGCUCCA"
    records = {"alone": gene, "genome": gene + "A" * 500, "pair": f"{gene}AAAAA{alanine}"}
    places = [trna.place for trna in dihydro.number_trnas(records)]
    assert places == ["alone", "genome:1-73(+)", "pair:1-73(+)", "pair:79-151(+)"]
