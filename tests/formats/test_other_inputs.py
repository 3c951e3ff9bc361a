"""Archives of several streams, pasted names, alignments, EMBL, frames, and files that are not text."""

import bz2
import gzip
import io
import lzma
import random
import textwrap

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from dihydro.errors import InputError
from dihydro.formats.reader import ReadSummary, read_sequences

PHE = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
BLOCKS = " ".join(PHE[at : at + 10] for at in range(0, len(PHE), 10))
BOTH = [("a", PHE), ("b", PHE[1:])]


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_an_archive_of_several_streams_is_read_whole_or_refused(pack, records):
    first, second = (pack(f">{name}\n{bases}\n".encode()) for name, bases in BOTH)
    assert records(first + second) == records(first + bytes(8) + second + bytes(4)) == BOTH
    for rest in b"\1" + second[1:], second[:2], second[:-5], second[:25] + bytes(6) + second[31:], b">b\nA\n":
        with pytest.raises(InputError, match="truncated or corrupt"):
            records(first + rest)


@pytest.mark.parametrize(
    "name", ["tRNA-Asn", "trnN", "Asn", "WT", "Human", "mt-TA", "seq1", "A14G", "NC_000913.3", "tN(GUU)C"]
)
@pytest.mark.parametrize("bases", [PHE, BLOCKS])
def test_a_name_without_its_mark_is_a_name(name, bases, records):
    summary = ReadSummary()
    assert records(f"{name} of yeast\n{bases}\n\n{name}\n{bases}\n", summary=summary) == [(name, PHE)] * 2
    assert "has no '>', but was read as a name" in summary.notes()[-1]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"tRNA-Asn {PHE}\n", 1),
        (f"{PHE} tRNA-Asn\n", 1),
        (f">a\n{PHE}\nAsn\n{PHE}\n", 3),
        (f">a\n{PHE}\nHuman\n{BLOCKS}\n", 3),
        (f">a\n{PHE}\ntRNA-Asn\n", 3),
    ],
)
def test_a_name_among_bases_is_refused(text, line, records):
    with pytest.raises(InputError, match=f"line {line}: .* looks like a name"):
        records(text)


@pytest.mark.parametrize("width", [10, 60])
@pytest.mark.parametrize("header", ["", ">tRNA-Asn\n", "  >tRNA-Asn\n"])
def test_ambiguity_codes_are_no_name(header, width, records):
    bases = "GCRGAYUUAG" + PHE[10:]
    text = header + "".join(bases[at : at + width] + "\n" for at in range(0, len(bases), width))
    assert [sequence for _, sequence in records(text)] == ["GCNGANUUAG" + PHE[10:]]


def test_genbanks_block_of_bases_alone(records):
    assert records(f"ORIGIN      \n        1 {BLOCKS.lower()}\n//\n") == [("sequence_1", PHE)]


@pytest.mark.parametrize("text", [f">é\n{PHE}\n>è\n{PHE}\n", f"id,sequence\né,{PHE}\nè,{PHE}\n"])
def test_ids_in_latin_1_stay_distinct(text, records):
    assert records(text.encode("latin-1")) == [("é", PHE), ("è", PHE)]


STOCKHOLM = (
    f"# STOCKHOLM 1.0\n#=GF ID tRNA\n\na {PHE[:40]}..\nb -{PHE[1:40].lower()}~~\n#=GC SS_cons <<<\n\n"
    f"a {PHE[40:]}\nb {PHE[40:]}\n//\n"
)
CLUSTAL = (
    f"CLUSTAL O(1.2.4) multiple sequence alignment\n\n\na   {PHE[:60]} 60\nb   -{PHE[1:60]} 59\n     ***\n\n"
    f"a   {PHE[60:]} 76\nb   {PHE[60:]} 75\n"
)
EMBL = "".join(
    SeqRecord(Seq(bases), name, annotations={"molecule_type": "RNA"}).format("embl") for name, bases in BOTH
)
SUBMISSION = EMBL.replace("ID   a;", "ID   XXX;").replace("AC   a;", "AC   XXX;\nXX\nAC * _a")


@pytest.mark.parametrize(
    "text", [STOCKHOLM, CLUSTAL, EMBL, SUBMISSION], ids=["Stockholm", "Clustal", "EMBL", "EMBL to submit"]
)
def test_formats_that_biopython_reads(text, records):
    assert records(text) == records(text.replace("\n", "\r\n").encode("utf-8-sig")) == BOTH
    with pytest.raises(InputError, match=r"truncated|cannot be read as"):
        records(text[:-12])


@pytest.mark.parametrize("before", ["", CLUSTAL + "\n"], ids=["alone", "after an alignment"])
def test_clustals_title_without_rows(before, records):
    with pytest.raises(InputError, match="truncated"):
        records(before + "CLUSTAL W (1.83)\n\n\n")


def test_a_far_cell_that_is_only_formatted_is_no_column(records):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([("id", "sequence"), *BOTH]):
            sheet.write_row(row, 0, cells)
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert records(buffer.getvalue()) == BOTH


@pytest.mark.parametrize(
    ("content", "what"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a binary file, such as a picture"),
        (b'<?xml version="1.0"?>\n<svg/>', "a web page or XML"),
        (gzip.compress(b"BAM\1\0\0"), "a BAM alignment"),
        (random.Random(0).randbytes(3000), "a binary file"),
    ],
    ids=["PNG", "SVG", "BAM", "noise"],
)
def test_a_file_that_is_not_text_is_named(content, what, records):
    with pytest.raises(InputError, match=f"this is {what}") as caught:
        records(content)
    assert "UTF-8" not in str(caught.value)


IDS, SEQUENCES = map(list, zip(*BOTH, strict=True))


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame({"Name": IDS, "Sequence": SEQUENCES, "other": [1, None]}),
        pl.LazyFrame({"id": IDS, "seq": SEQUENCES}),
        pd.DataFrame({"id": IDS, "sequence": SEQUENCES}, index=["x", "y"]),
        pd.DataFrame({"anything": SEQUENCES}, index=IDS),
        pd.Series(dict(BOTH)),
    ],
    ids=["Polars", "lazy", "pandas", "pandas with an index", "series"],
)
def test_frames_and_series_keep_their_ids(frame, records):
    assert records(frame) == BOTH


@pytest.mark.parametrize(
    ("index", "ids"),
    [
        ([101, 7], ["101", "7"]),
        ([0, 1], ["sequence_1", "sequence_2"]),
        ([0, 0], ["sequence_1", "sequence_2"]),
    ],
)
def test_whole_numbers_in_an_index_are_ids_unless_they_count_the_rows(index, ids, records):
    assert records(pd.Series(SEQUENCES, index=index)) == list(zip(ids, SEQUENCES, strict=True))


def test_a_frame_with_two_columns_of_one_name_is_refused(records):
    with pytest.raises(InputError, match="two columns have the same name"):
        records(pd.DataFrame([SEQUENCES], columns=["sequence", "sequence"]))


def test_frames_without_ids_or_with_faults(records):
    assert records(pl.Series(SEQUENCES)) == [("sequence_1", PHE), ("sequence_2", PHE[1:])]
    assert records(pd.DataFrame({"id": [7, None], "sequence": [PHE, None]})) == [
        ("7", PHE),
        ("sequence_2", ""),
    ]
    with pytest.raises(InputError, match="the data frame, line 2: '!'"):
        records(pd.Series([PHE, "AC!GU"]))
    with pytest.raises(InputError, match="no column is called 'sequence'"):
        records(pl.DataFrame({"x": IDS, "y": SEQUENCES}))


def test_small_files_share_a_batch_and_keep_their_names(saved):
    files = [saved(f">{name}\n{bases}\n", f"{name}.fa") for name, bases in BOTH]
    (batch,) = read_sequences(files)
    assert {record: each.source for record, each in batch.inputs.items()} == dict(enumerate(map(str, files)))


def pasted_windows(count, length=41):
    sides = ("".join(random.Random(seed).choices("ACGU", k=length // 2)) for seed in range(2 * count))
    return [f"{left}U{next(sides)}" for left in sides]


@pytest.mark.parametrize(
    "lines",
    [
        pasted_windows(2),
        pasted_windows(5000),
        [*pasted_windows(3, 23), *pasted_windows(2)],
        [*pasted_windows(9), "ACGU" * 7],
        [sequence.removesuffix("CCA") + "CCA" for _, sequence in BOTH],
    ],
    ids=["two", "many", "two lengths", "one cut short", "mature tRNAs"],
)
def test_sequences_one_to_a_line_are_records(lines, records):
    expected = [(f"sequence_{number}", line) for number, line in enumerate(lines, 1)]
    assert records("\n".join(lines)) == expected
    assert records("; mine\r\n" + " \r\n\r\n".join(lines).lower().replace("u", "t")) == expected


def test_a_fault_among_pasted_windows_names_its_line(records):
    with pytest.raises(InputError, match="line 11: '!' is no base"):
        records("\n".join([*pasted_windows(9), "", "ACG!ACGUA"]))


@pytest.mark.parametrize("width", [10, 41, 60, 61, 70, 75, 80])
def test_a_wrapped_sequence_stays_whole(width, records):
    for seed in range(30):
        bases = "".join(random.Random(seed).choices("ACGU", k=76 + 7 * seed))
        assert records(textwrap.fill(bases, width) + "\n") == [("sequence_1", bases)]
