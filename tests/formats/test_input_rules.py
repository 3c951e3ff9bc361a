"""The same sequences saved in many ways, and what is refused, through the library and the command."""

import bz2
import gzip
import io
import lzma
import random
import re
import sys

import pytest

import dihydro
from dihydro.cli.main import main
from dihydro.errors import InputError

PHE = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
LYS = "GCCCGGAUAGCUCAGUCGGUAGAGCAUCAGACUUUUAAUCUGAGGGUCCAGGGUUCAAGUCCCUGUUCGGGCGCCA"
PHE_MODIFIED = "GCGGAUUUALCUCAGDDGGGAGAGCRCCAGABU#AAYAP?UGGAG7UC?UGUGTPCGѢUCCACAGAAUUCGCACCA"
CLEAN = f">phe\n{PHE}\n>lys\n{LYS}\n"


def each(rewrite, header=">{}\n"):
    return "".join(
        header.format(name) + rewrite(bases) + "\n" for name, bases in [("phe", PHE), ("lys", LYS)]
    )


def parts(sequence, size):
    return [sequence[start : start + size] for start in range(0, len(sequence), size)]


def numbered(sequence):
    return "\n".join(
        f"{1 + 30 * i:9} {' '.join(parts(line, 10))}" for i, line in enumerate(parts(sequence, 30))
    )


SAME = {
    "T": CLEAN.replace("U", "T"),
    "lower case": CLEAN.lower(),
    "wrapped": each(lambda s: "\n".join(parts(s, 7))),
    "one base a line": each("\n".join),
    "blank lines": "\n \n" + each(lambda s: f"\n{s[:9]}\n\n\t\n{s[9:]}\n"),
    "no final newline": CLEAN.rstrip(),
    "comments": "; 2 tRNAs > none\n" + each(lambda s: f";first\n{s[:9]}\n; more\n{s[9:]}"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-8 BOM": CLEAN.encode("utf-8-sig"),
    "two files with a BOM, joined": each(str, "\ufeff>{}\n"),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "anything in headers": each(str, ">{}\tΨ55 | 5′>3′; a,b\n"),
    "unreadable bytes in headers": each(str, ">{} Müller\n").encode("cp1252"),
    "space before the id": each(str, "  > {}\u00a0x\n"),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip in two members": gzip.compress(CLEAN[:50].encode()) + gzip.compress(CLEAN[50:].encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode("utf-16")),
    "spaces": each(lambda s: " ".join(parts(s, 3))),
    "no-break and zero-width spaces": each(lambda s: "\u00a0\u200b".join(parts(s, 10))),
    "numbers first": each(numbered),
    "numbers last": each(lambda s: f"{s[:60]} 60\n{s[60:]}\t76"),
    "a ruler": each(lambda s: f"        10         20\n{s}"),
    "numbered codons": each(lambda s: " ".join(f"{1 + 3 * i} {c}" for i, c in enumerate(parts(s, 3)))),
    "gaps": each(lambda s: "-" + "-.-".join(parts(s, 10))),
    "FASTQ": each(lambda s: f"{s}\n+\n{'@>+;' * 19}", "@{} 1:N\n"),
    "wrapped FASTQ": each(lambda s: f"{s[:40]}\n{s[40:]}\n+x\n{'@' * 40}\n{'+' * 36}\n", "@{}\n"),
    "GenBank": each(lambda s: f"ORIGIN\n{numbered(s.lower())}\n//", "LOCUS       {} 76 bp RNA linear\n"),
    "CSV": f"id,sequence\nphe,{PHE}\nlys,{LYS}\n",
    "semicolons": f"ID;SEQUENCE;Label\r\nphe;{PHE};yes\r\nlys;{LYS};no\r\n",
    "table with a title": f"My tRNAs\t\n\t\nSequence \tName\r\n{PHE}\tphe\r\n\t\r\n{LYS}\tlys",
    "table with no header": f"phe\t{PHE}\nlys\t{LYS}\n",
}

NOISE = "".join(random.Random(0).choices("ACGU", k=3_000_000))
PACKED = gzip.compress(f">x\n{NOISE}\n".encode(), 1)
REFUSED = {
    "protein": (">p\nMEEPQSDPSVEPPLSQETFSDLWKLLPEN\n", 2, "protein; give RNA or DNA"),
    "protein, later": (CLEAN + ">p\nMKTAYIAKQRQISFVKSHFSRQ*\n", 6, "protein"),
    "GenPept": ("LOCUS       P1 5 aa linear\nORIGIN\n 1 mkvla\n//\n", 1, "protein"),
    "glued header": (CLEAN.rstrip() + CLEAN, 4, "glued .* line break"),
    "stray symbol": (CLEAN + "ACGU_ACGU\n", 5, "'_' is no base; remove it"),
    "stray symbol, CR": ((CLEAN + "ACGUΨ\n").replace("\n", "\r"), 5, "'Ψ' is no base"),
    "end marks": (f">x\n5'-{PHE}-3'\n", 2, "5′ and 3′"),
    "MODOMICS symbols": (f">x\n{PHE_MODIFIED}\n", 2, "'L' .* MODOMICS alphabet"),
    "7 within": (">x\nGGAG7UCUGC\n", 2, "'7' .* MODOMICS alphabet"),
    "4 first": (">x\nGGGGCUA\n4AGCUCAG\n", 3, "'4' .* MODOMICS alphabet"),
    "7 last": (">x\nGGAGGGAGGAG7\n", 2, "'7'"),
    "7 alone": (">x\nGGAGGGAGGAG 7 UCUGC\n", 2, "'7'"),
    "truncated gzip": (PACKED[:400_000], None, "truncated or corrupt .* again"),
    "corrupt gzip": (PACKED[:1000] + bytes(8) + PACKED[1008:], None, "truncated or corrupt"),
    "truncated bzip2": (bz2.compress(CLEAN.encode())[:-9], None, "truncated or corrupt"),
    "truncated xz": (lzma.compress(CLEAN.encode())[:-9], None, "truncated or corrupt"),
    "binary": (bytes(range(256)), None, "binary file"),
    "UTF-16 with no BOM": (CLEAN.encode("utf-16-le"), None, "save it as UTF-8"),
    "zip": (b"PK\x03\x04\0\0", None, "zip archive"),
    "rich text": ("{\\rtf1 ACGU}", None, "RTF"),
    "web page": ("<!DOCTYPE html><p>404", None, "web page"),
    "empty": ("", None, "no sequence"),
    "only headers": (">a\n>b\n", None, "no sequence"),
    "only comments": ("; nothing\n", None, "no sequence"),
    "endless id": (CLEAN + ">" + "x" * 20_000, 5, "limit of 10,000"),
    "truncated FASTQ": ("@a\nACGU\n+\nIIII\n@b\nACGU\n+\nII", 8, "truncated"),
    "FASTQ with too many qualities": ("@a\nACGU\n+\nIIIII\n", 4, "qualities"),
    "FASTQ with no qualities": ("@a\nACGU\n@b\nACGU\n", 3, "qualities"),
    "truncated GenBank": ("LOCUS       a 76 bp RNA\nORIGIN\n 1 acgu\n", 1, "truncated"),
    "two sequence columns": (f"title\nSequence,sequence\n{PHE},{LYS}\n", 2, "more than one column"),
    "bad cell": (f"id,sequence\na,{PHE}\n\nb,;{LYS}\n", 4, "';' is no base"),
    "annotation": ("chr1\t10\t86\tx\t0\t+\n", None, "BED annotation.* as its annotation"),
}


@pytest.fixture
def command(capsys):
    def run(*words):
        status = main(["predict", "--all", *map(str, words)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def predicts_like(saved, command):
    """Check that the command and the library score a file as they do this clean text."""

    def check(path, text=CLEAN, alphabet="auto"):
        clean = saved(text, "clean.fa")
        expected = command(clean)[1].replace(str(clean), str(path)).replace(clean.name, path.name)
        assert command(path, "--alphabet", alphabet)[:2] == (0, expected)
        sites = dihydro.predict(path, all_sites=True, alphabet=alphabet).drop("source", "organism")
        assert sites.equals(dihydro.predict(str(clean), all_sites=True).drop("source", "organism"))
        assert len(sites) == text.count("U")

    return check


@pytest.mark.parametrize("way", SAME)
def test_same_result_as_a_clean_file(way, saved, records, predicts_like):
    path = saved(SAME[way])
    assert records(path) == [("phe", PHE), ("lys", LYS)]
    predicts_like(path)


@pytest.mark.parametrize("name", ["x.gz", "x.fastq", "x.xlsx", "x", "a b é.FA"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_extension_does_not_matter(name, pack, saved, predicts_like):
    predicts_like(saved(pack(CLEAN.encode()), name))


def test_standard_input(saved, command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    path = saved(CLEAN)
    assert command("-")[:2] == (0, command(path)[1].replace(str(path), "-").replace(path.name, ""))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    assert (
        dihydro.predict("-")
        .drop("source", "organism")
        .equals(dihydro.predict(CLEAN).drop("source", "organism"))
    )


@pytest.mark.parametrize(
    "text", [PHE, "\n".join(parts(PHE, 30)), numbered(PHE), f"1\t{PHE[:60]}\n61\t{PHE[60:]}"]
)
def test_a_bare_sequence(text, saved, records, predicts_like):
    assert records(saved(text)) == [("sequence_1", PHE)]
    predicts_like(saved(text), f">sequence_1\n{PHE}")


def test_a_comment_above_a_bare_sequence_is_no_header(saved, records):
    assert records(saved(f"; Sequence (yeast)\n{PHE}\n")) == [("sequence_1", PHE)]


def test_a_last_block_of_one_base_is_no_label(saved, records):
    assert records(saved("ACGUACGUAC U\n")) == [("sequence_1", "ACGUACGUACU")]


def test_modomics_by_its_header_or_by_option(saved, records, predicts_like):
    header = "id:1|Name:x|SOterm:SO:0000254|Type:tRNA|Species:Saccharomyces cerevisiae"
    predicts_like(saved(f">{header}\n{PHE_MODIFIED}\n"), f">{header}\n{PHE}\n")
    plain = saved(f">phe\n{PHE_MODIFIED}\n>lys\n{LYS}\n")
    assert records(plain, alphabet="modomics") == [("phe", PHE), ("lys", LYS)]
    predicts_like(plain, alphabet="modomics")


def test_a_modomics_symbol_never_seen_is_an_unknown_base(saved, predicts_like):
    predicts_like(saved(f">phe\n{PHE[:36]}☃{PHE[37:]}\n"), f">phe\n{PHE[:36]}N{PHE[37:]}\n", "modomics")


def test_ambiguity_codes_are_unknown_bases(saved, predicts_like):
    predicts_like(saved(f">phe\n{PHE}RYKMSWBHVN{LYS}\n"), f">phe\n{PHE}{'N' * 10}{LYS}\n")


def test_an_id_is_the_header_up_to_its_first_space(saved, command):
    path = saved(f">gi|7|Ψ55|\tyeast\n{PHE}\n")
    assert set(dihydro.predict(path)["sequence_id"]) == {"gi|7|Ψ55|"}
    assert command(path)[1].splitlines()[1].startswith("gi|7|Ψ55|\t")


def test_a_workbook(saved, records, predicts_like, workbook):
    path = saved(workbook([["Notes"]], [["My tRNAs"], [], ["ID", "Sequence"], ["phe", PHE], ["lys", LYS]]))
    assert records(path) == [("phe", PHE), ("lys", LYS)]
    predicts_like(path)


@pytest.mark.parametrize("case", REFUSED)
def test_refusals_name_file_line_cause_and_remedy(case, saved, command):
    content, line, cause = REFUSED[case]
    path = saved(content)
    with pytest.raises(InputError, match=cause) as caught:
        dihydro.predict(path)
    assert (caught.value.source, caught.value.line) == (str(path), line)
    assert "; " in caught.value.reason
    output = path.with_name("out.tsv")
    status, _, said = command(path, "-o", output)
    flag = f" (see --{caught.value.option})" if caught.value.option else ""
    assert (status, said.splitlines()[-1]) == (1, f"dihydro: error: {caught.value}{flag}")
    assert not re.search("--[a-z]|`", caught.value.reason)
    assert not output.exists()


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("sequence,label\nAAUAA,1\nCCUCC,2\n", "line 3: '2' is no label"),
        ("sequence,label\nAAUAA,1\nCCUCC,0\nAAU7A,1\n", "line 4: '7' .* write its parent base"),
        ("sequence,label\nAAUAA,1\nCCUCC,0\nMüller 2020,1\n", "line 4: .* to another column"),
        ("sequence,d_positions\nAUUGU,2\nAUUGU,1\n", "line 3: D position 1 is A, not U"),
    ],
)
def test_training_refuses_wrong_labels(table, cause, saved, capsys):
    path = saved(table)
    with pytest.raises(InputError, match=cause):
        dihydro.load_data(path)
    assert main(["train", str(path), "--recipe", "window", "-o", str(path.with_name("model"))]) == 1
    assert re.search(cause, capsys.readouterr().err)


@pytest.mark.parametrize("labels", [("1", "0"), ("yes", "no"), ("D", "U")])
def test_training_reads_each_kind_of_label(labels, saved, capsys):
    path = saved("Sequence;Label\nAAUAA;{0}\nAGUGA;{0}\nCCUCC;{1}\n".format(*labels))
    assert dihydro.load_data(path).labels.tolist() == [1, 1, 0]
    assert main(["train", str(path), "--recipe", "dhupredet", "-o", str(path.with_name("model"))]) == 0
    assert "2 D and 1 non-D" in capsys.readouterr().err
