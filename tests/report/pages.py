"""Making reports, and reading them without a browser."""

import html
import random
import re
import xml.etree.ElementTree as ET

from dihydro.cli.main import main

PHE = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
SER = "GGCAACUUGGCCGAGUGGUUAAGGCGAAAGAUUAGAAAUCUUUUGGGCUUUGCCCGCGCAGGUUCGAGUCCUGCAGUUGUCGCCA"
LYS = "GCCCGGAUAGCUCAGUCGGUAGAGCAUCAGACUUUUAAUCUGAGGGUCCAGGGUUCAAGUCCCUGUUCGGGCGCCA"
INITIATOR = "AGCGCCGUGGCGCAGUGGAAGCGCGCAGGGCUCAUAACCCUGAUGUCCUCGGAUCGAAACCGAGCGGCGCUACCA"
ECOLI_PHE = "GCCCGGAUAGCUCAGUCGGUAGAGCAGGGGAUUGAAAAUCCCCGUGUCCUUGGUUCGAUUCCGAGUCCGGGCACCA"
SVG = "{http://www.w3.org/2000/svg}"


def random_rna(size, seed=0):
    return "".join(random.Random(seed).choices("ACGU", k=size))


def other_strand(bases):
    return bases[::-1].translate(str.maketrans("ACGU", "UGCA"))


def write_fasta(path, records):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f">{name}\n{bases}\n" for name, bases in records.items()))
    return path


def run_report(folder, *arguments):
    """The path of the report of this command."""
    assert main([*map(str, arguments), "-o", str(folder / "out.html")]) == 0
    return folder / "out.html"


def part(page, name):
    return page.partition(f'<section id="{name}"')[2].partition("</section>")[0].partition(">")[2]


def words(markup):
    shown = re.sub("<(script|style)>.*?</\\1>", "", markup, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", shown)).split())


def cells(markup):
    """The text of each cell in the bodies of its tables."""
    rows = re.findall("<tr.*?</tr>", "".join(re.findall("<tbody.*?</tbody>", markup, re.DOTALL)), re.DOTALL)
    return [[words(cell) for cell in re.split("<t[dh][^>]*>", row)[1:]] for row in rows]


def table(markup):
    """The rows of a table of sites or effects, by the names of its columns."""
    columns = re.findall('data-column="(.*?)"', markup)
    return [dict(zip(columns, row, strict=True)) for row in cells(markup)]


def as_text(frame, like):
    """The frame's rows as `table` would give them. Columns that only the report has come from `like`."""
    return [
        shown | {name: "" if value is None else str(value) for name, value in row.items() if name in shown}
        for row, shown in zip(frame.iter_rows(named=True), like, strict=True)
    ]


def drawings(markup):
    return [ET.fromstring(drawing) for drawing in re.findall("<svg xmlns.*?</svg>", markup)]


def texts(drawing):
    return [element.text for element in drawing.iter(f"{SVG}text")]
