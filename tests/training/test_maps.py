"""Molecules with no map or a partial one, the sets that hold them, and joining data sets."""

from collections import Counter

import numpy as np
import pytest

from dihydro.errors import InputError
from dihydro.training.datasets import load_data
from dihydro.training.datasets.labelled_sites import COMPLETE, PARTIAL, UNMAPPED, Dataset

TABLE = "id\tsequence\td_positions\tcomplete\na\tUUAU\t2\t\nb\tUUAU\t4\tno\nc\tUUAU\t?\t\nd\tUAU\t\tYes\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "mine.tsv").write_text(TABLE)
    return tmp_path / "mine.tsv"


def test_an_unknown_uridine_has_no_row(table):
    data = load_data(table)
    assert data.maps.tolist() == [COMPLETE, PARTIAL, UNMAPPED, COMPLETE]
    assert data.records.tolist() == [0, 0, 0, 1, 3, 3]
    assert data.labels.tolist() == [0, 1, 0, 1, 0, 0]
    assert data.d_positions() == [[2], [4], None, []]
    assert data.subset([1, 2]).d_positions() == [[4], None]


def test_an_unclear_answer_to_complete_is_refused_with_its_line(table):
    table.write_text(TABLE.replace("no\n", "partly\n"))
    with pytest.raises(InputError, match=r"line 3: 'partly' does not say whether the map is complete"):
        load_data(table)


def test_joined_data_keep_their_order_and_count_once(table):
    other = Dataset.of_molecules(["GGUU"], [[3]])
    data = load_data([other, table, table])
    assert data.name == "data + mine.tsv"
    assert data.parts.tolist() == [0, 1, 1, 1, 1]
    assert data.d_positions() == [[3], [2], [4], None, []]


def test_windows_and_molecules_are_not_joined(table):
    with pytest.raises(InputError, match=r"data holds windows and mine\.tsv whole molecules"):
        load_data([table, Dataset.of_windows(["AAUAA"], [1])])


def test_more_trna_is_the_reference_list(shared):
    ours, reference = load_data("more-trna"), load_data(shared / "reference/more-trna.tsv")
    assert list(ours.batch.ids) == list(reference.batch.ids)
    assert (ours.species, ours.lineage) == (reference.species, reference.lineage)
    assert ours.d_positions() == reference.d_positions()
    assert np.array_equal(ours.maps, reference.maps)
    # The list writes A for the one base that MODOMICS marks as unknown.
    assert [sequence.replace("N", "A") for sequence in ours.sequences] == reference.sequences


def test_trna_genes_teach_lineage_alone(shared):
    genes = load_data("trna-genes")
    assert len(genes) == 0
    assert set(genes.maps) == {UNMAPPED}
    counts = Counter(zip(genes.species, genes.lineage, strict=True))
    assert counts["Homo sapiens", "mitochondrion"] >= 22
    assert counts["Pyrobaculum aerophilum", "archaea"] >= 40
    assert counts["Gloeomargarita lithophora", "bacteria"] > 25
    assert counts["Chara vulgaris", "plastid"] > 20
    assert max(map(len, genes.sequences)) < 100  # no introns
    assert "GtRNAdb" in load_data(["more-trna", "trna-genes"]).credits[1]
