import gzip

import pytest

from dihydro.errors import InputError
from dihydro.formats.tables.labelled import read_labelled
from dihydro.formats.text import read_document

WINDOWS = "sequence,label\nACGUACG,1\nGGGUCCC,0\nAAAUAAA,1\n"
MOLECULES = 'id,sequence,d_positions,species,lineage\nm,AUUGU,"2,5",Pichia müllerí,eukaryote\nn,GGU,,,\n'

SAVED_WINDOWS = {
    "tabs": WINDOWS.replace(",", "\t"),
    "semicolons": "sep=;\r\n" + WINDOWS.replace(",", ";").replace("\n", "\r\n"),
    "spaces": WINDOWS.replace(",", "  "),
    "padded": WINDOWS.replace(",", " , "),
    "quoted": '"Sequence","Label"\n"ACGUACG","1"\n"GGGUCCC","0"\n"AAAUAAA","1"',
    "title and empty rows": "Sequences,,\nExported 1 May,,\n,,\n" + WINDOWS.replace("\n", ",\n,,\n"),
    "empty first column": "".join(f";{line.replace(',', ';')}\n" for line in WINDOWS.split()),
    "header case": WINDOWS.replace("sequence,label", "SEQ,Class (1 = D)"),
    "an unknown name for the sequences": WINDOWS.replace("sequence", "Fragment") + "\n",
    "a very wide header": WINDOWS.replace("label", "label" + "".join(f",x{i}" for i in range(2000))).replace(
        "0\nAAA", "0" + ",1" * 2000 + "\nAAA"
    ),
    "comments": "# made by me\n" + WINDOWS + "# end\n",
    "header repeated by cat": WINDOWS.replace("AAAUAAA", "sequence,label\nAAAUAAA"),
    "yes and no": WINDOWS.replace("1", "Yes").replace("0", "no"),
    "D and U": WINDOWS.replace("1", "D").replace("0", "U"),
    "TRUE and FALSE": WINDOWS.replace("1", "TRUE").replace("0", "FALSE"),
    "decimals": WINDOWS.replace("0", "0.0").replace("1", "1.00"),
    "+1 and -1": WINDOWS.replace("1", "+1").replace("0", "-1"),
    "DNA in lower case": WINDOWS.replace("U", "T").lower(),
    "no header": WINDOWS.partition("\n")[2],
    "no header, label first": "1\tACGUACG\n0\tGGGUCCC\n1\tAAAUAAA\n",
    "no header, labels that are bases": "ACGUACG\tD\nGGGUCCC\tU\nAAAUAAA\tD\n",
    "UTF-16": WINDOWS.replace(",", "\t").encode("utf-16"),
    "BOM and CR": WINDOWS.replace("\n", "\r").encode("utf-8-sig"),
    "gzip": gzip.compress(WINDOWS.encode()),
}


@pytest.mark.parametrize("way", SAVED_WINDOWS)
def test_windows_as_people_save_them(way, saved, records):
    path = saved(SAVED_WINDOWS[way])
    assert read_labelled(path).select("sequence", "label").rows() == [
        ("ACGUACG", 1),
        ("GGGUCCC", 0),
        ("AAAUAAA", 1),
    ]
    assert [sequence for _, sequence in records(path)] == ["ACGUACG", "GGGUCCC", "AAAUAAA"]


@pytest.mark.parametrize(
    "content",
    [
        MOLECULES,
        MOLECULES.encode("cp1252"),
        MOLECULES.replace("ü", "u\u0308"),
        MOLECULES.replace("2,5", "[5, 2]").replace("GGU,,,", "GGU,none,NA,unknown"),
        MOLECULES.replace('"2,5"', "2.0;5.0").replace("eukaryote", "Eukaryota").replace("GGU,,,", "GGU"),
        MOLECULES.replace("d_positions", "D positions (1-based)").replace("AUUGU", "a-u ugt"),
    ],
)
def test_molecules_as_people_save_them(content, saved):
    rows = read_labelled(saved(content)).select("id", "sequence", "d_positions", "species", "lineage").rows()
    assert rows == [("m", "AUUGU", [2, 5], "Pichia müllerí", "eukaryote"), ("n", "GGU", [], None, None)]


def test_workbooks(saved, workbook):
    rows = [["Study 1"], [], ["Sequence", "D positions"], ["AUUGU", 2], [], ["UUU", "1, 3"], ["GGU"]]
    assert read_labelled(saved(workbook([], rows, corner=(2, 1))))["d_positions"].to_list() == [
        [2],
        [1, 3],
        [],
    ]
    assert read_labelled(saved(workbook([["ACGUACG", True], ["GGGUCCC", 0]])))["label"].to_list() == [1, 0]
    with pytest.raises(InputError, match="line 10: D position 1 is A"):
        read_labelled(saved(workbook([*rows, ["AU", 1]], corner=(2, 1))))
    with pytest.raises(InputError, match="'Sheet1', 'Sheet2' all hold sequences"):
        read_labelled(saved(workbook(rows, rows)))
    with pytest.raises(InputError, match="damaged"):
        read_labelled(saved(workbook(rows)[:-99]))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (WINDOWS + "\nAAAUAAA,2\n", 6, "'2' is no label"),
        (WINDOWS + "AAAUAAA,\n", 5, "'' is no label"),
        (WINDOWS + "AAAUAAA,-1\n", 5, "both 0 and -1"),
        (WINDOWS + "AAACAAA,1\n", 5, "C in the middle"),
        (WINDOWS + "AAAUAA,1\n", 5, "even length"),
        (WINDOWS + ",1\n", 5, "no sequence"),
        (WINDOWS + "AA7UAAA,1\n", 5, "'7' is no base"),
        ("ACGUACG,1,0\nGGGUCCC,0,1\n", 1, "more than one column could be 'label'"),
        ("sequence,label,d_positions\nAUA,1,2\n", None, "has both"),
        ("sequence,score\nAUA,1\n", None, "has neither"),
        ("seq,window,label\nAUA,GAUAG,1\n", 1, "more than one column could be 'sequence'"),
        (WINDOWS.replace("sequence,label", "text,used"), None, "has neither"),
        ("sequence,label\n", None, "no rows"),
        ('sequence,label,id\nACGUACG,1,"a\nACGUACG,1,b\nACGUACG,1,c\n', 2, "quote"),
        (MOLECULES + "x,AUUGU,1,,\n", 4, "position 1 is A, not U; count from 1"),
        (MOLECULES + "x,AUUGU,6,,\n", 4, "outside the 5 bases"),
        (MOLECULES + "x,AUUGU,2.3,,\n", 4, "cannot tell"),
        (MOLECULES + "x,AUUGU,NA,,\n", 4, "cannot tell"),
        (MOLECULES + "x,AUUGU,2,,prokaryote\n", 4, "no lineage"),
        ("sequence,d_positions\nAUUGU,2,3\n", 2, "more cells"),
        ("sequence;d_positions\n" + "U" * 30 + ";16,2\n", 2, "cannot tell"),  # a spreadsheet's form of 16,20
        (">a\nACGUACG\n", None, "a FASTA file.*a file of D windows"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused(text, line, cause, saved):
    with pytest.raises(InputError, match=cause) as caught:
        read_labelled(saved(text))
    assert caught.value.line == line


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é", 'name = "Müller’s 5 µg"\nwindow = 23\n', "acGU" * 5000 + "°\n"])
def test_documents(encoding, text, saved):
    assert read_document(saved(text.replace("\n", "\r\n").encode(encoding))) == text


def test_real_tables(shared):
    windows = read_labelled(shared / "data/stack-dhupred/train_D.txt")
    assert (windows.height, windows["label"].sum()) == (488, 244)
    molecules = read_labelled(shared / "reference/whole-trna.tsv")
    assert (molecules.height, molecules["d_positions"].list.len().sum()) == (544, 842)
