"""Knock-outs, names, mature tRNAs and frames: what a result needs to be laid over other data."""

import io
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement

import dihydro
from dihydro import waiting
from dihydro.cli.main import main
from dihydro.formats.reader import read_sequences
from dihydro.prediction.numbered import trnas_of
from dihydro.prediction.options import Options
from dihydro.prediction.runs import Prediction

HUMAN_HIS = "GCCGTGATCGTATAGTGGTTAGTACTCTGCGTTGTGGCCGCAGCAACCTCGGTTCGAATCCGAGTCACGGCA"


def fasta(path, **records):
    path.write_text("".join(f">{name}\n{bases}\n" for name, bases in records.items()))
    return str(path)


def read_fasta(text):
    return {record.id: str(record.seq) for record in SeqIO.parse(io.StringIO(text), "fasta")}


@pytest.fixture(scope="module")
def contig(dna, noise):
    """tRNA-Lys with an intron, on the minus strand, and tRNA-His after a T."""
    lysine = dna["human-Lys"][:37] + "TTAATCCTTATTAA" + dna["human-Lys"][37:]
    return (
        noise(1, 300) + reverse_complement(lysine) + noise(2, 299) + "T" + HUMAN_HIS + "TTT" + noise(3, 300)
    )


@pytest.mark.parametrize(
    ("without", "left"),
    [
        ("Dus2", ["16", "47"]),
        ("dus1, DUS3", ["20"]),
        (["Dus3"], ["16", "20"]),
        ("DusA", ["16", "20", "47"]),
    ],
)
def test_a_knock_out_loses_its_enzymes_sites_alone(trnas, without, left):
    wild_type, mutant = (dihydro.predict(trnas["human-Lys"], without=each) for each in (None, without))
    assert mutant.equals(wild_type.filter(pl.col("sprinzl").is_in(left)))
    assert dihydro.number_trnas(trnas["human-Lys"], without=without)[0].calls == left


def test_a_knock_out_leaves_sites_of_unknown_enzymes_and_counts_them(trnas, tmp_path, capfd):
    leucine = "GTTAAGATGGCAGAGCCCGGTAATCGCATAAAACTTAAAACTTTACAGTCAGAGGTTCAATTCCTCTTCTTAACA"
    assert (
        main(["predict", fasta(tmp_path / "in.fa", lys=trnas["human-Lys"], mt=leucine), "--without", "dus2"])
        == 0
    )
    out, err = capfd.readouterr()
    assert [line.split("\t")[0] + line.split("\t")[5] for line in out.splitlines()[1:]] == [
        "lys16",
        "lys47",
        "mt20",
    ]
    assert "1 fewer than with Dus2" in err
    assert "the enzyme is unknown: 1 site" in err


def test_an_unknown_enzyme_is_refused(trnas):
    with pytest.raises(dihydro.UsageError, match="'Dus9'; choose from Dus1"):
        dihydro.predict(trnas["human-Lys"], without="Dus1,Dus9")


def test_rows_of_two_files_are_told_apart(contig, dna, tmp_path):
    files = [fasta(tmp_path / name, c=contig, phe=dna["yeast-Phe"]) for name in ("a.fa", "b.fa")]
    found = dihydro.find_trnas(files)
    genes = ["c_301_Lys-UUU", "c_688_His-GUG", "phe"]
    assert found["gene"].to_list() == genes + [f"{gene}.2" for gene in genes]
    assert found["source"].to_list() == [files[0]] * 3 + [files[1]] * 3
    assert set(dihydro.predict(files).select("gene", "source").rows()) == set(
        found.select("gene", "source").rows()
    )
    assert dihydro.predict(contig)["source"].is_null().all()


def test_a_numbered_name_is_not_one_that_a_record_has(dna):
    text = "".join(f">{name}\n{dna['yeast-Phe']}\n" for name in ["x", "x", "x.2", "x.3", "x"])
    assert dihydro.find_trnas(text)["gene"].n_unique() == 5


def test_genes_that_an_annotation_names_alike_each_have_their_own_record(contig, noise, tmp_path, capfd):
    """The second record is long, so that its genes come in a later batch."""
    path = fasta(tmp_path / "in.fa", c=contig, d=noise(4, 700_000) + contig)
    bed = tmp_path / "genes.bed"
    bed.write_text("c\t300\t387\ttrn\t0\t-\nc\t687\t759\ttrn\t0\t+\nd\t700687\t700759\ttrn\t0\t+\n")
    assert main(["predict", path, "--annotation", str(bed), "--format", "fasta"]) == 0
    marked = read_fasta(capfd.readouterr().out)
    assert list(marked) == ["trn", "trn.2", "trn.3"]
    assert set(dihydro.predict(path, annotation=bed).select("gene", "mature_position").rows()) == {
        (gene, at) for gene, bases in marked.items() for at, base in enumerate(bases, 1) if base == "D"
    }
    assert dihydro.find_trnas([path, path], annotation=bed)["gene"].to_list() == list(marked) * 2


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("Pseudomonas_putida.trna1", "gene"),
        ("B_pseudomallei_tRNA-His", "gene"),
        ("tRNA-His_pseudo", "pseudogene"),
        ("chr1.tRNA5-PseudoGTG", "pseudogene"),
        ("tRNA-His-GUG:pseudogene", "pseudogene"),
    ],
)
def test_a_species_in_a_bed_name_makes_no_pseudogene(contig, tmp_path, name, status):
    (tmp_path / "g.bed").write_text(f"c\t687\t759\t{name}\t0\t+\n")
    assert dihydro.find_trnas({"c": contig}, annotation=tmp_path / "g.bed")["status"].to_list() == [status]


def test_fasta_holds_mature_trnas_and_reads_back(contig, trnas, tmp_path, capfd):
    path, sites = fasta(tmp_path / "in.fa", c=contig), dihydro.predict({"c": contig})
    assert main(["trnas", path, "--format", "fasta"]) == 0
    plain = read_fasta(capfd.readouterr().out)
    assert plain == {
        "c_301_Lys-UUU": trnas["human-Lys"].replace("U", "T"),
        "c_688_His-GUG": f"G{HUMAN_HIS}CCA",
    }

    assert main(["predict", path, "-o", str(tmp_path / "calls.fa")]) == 0
    marked = read_fasta((tmp_path / "calls.fa").read_text())
    assert {gene: bases.replace("D", "T").replace("U", "T") for gene, bases in marked.items()} == plain
    d_sites = {
        (gene, at) for gene, bases in marked.items() for at, base in enumerate(bases, 1) if base == "D"
    }
    assert d_sites == set(sites.select("gene", "mature_position").rows())
    again = dihydro.predict(tmp_path / "calls.fa", alphabet="modomics")
    assert set(again.select("sequence_id", "position").rows()) == d_sites
    assert again["position"].equals(again["mature_position"], check_names=False)


def test_only_bases_of_a_mature_trna_have_a_mature_position(contig, trnas):
    sites = dihydro.predict({"c": contig, "end": trnas["human-Lys"][35:]}, all_sites=True)
    placed = sites.drop_nulls("mature_position")
    assert placed.equals(sites.filter(pl.col("sprinzl") != "i", context="trna"))
    start = dihydro.predict(trnas["human-Lys"][:35])
    assert start["mature_position"].to_list() == start["position"].to_list() == [16, 20]


def test_frames_and_series_keep_their_ids_and_results_become_pandas(trnas):
    ids, sequences = ["lys", "phe"], [trnas["human-Lys"], trnas["yeast-Phe"]]
    expected = dihydro.predict(dict(zip(ids, sequences, strict=True)), all_sites=True)
    for source in [
        pl.DataFrame({"id": ids, "sequence": sequences}),
        pd.DataFrame({"sequence": sequences}, index=ids),
        pd.Series(sequences, index=ids),
    ]:
        assert dihydro.predict(source, all_sites=True).equals(expected)
    sites = dihydro.predict(["UU" + sequences[0]], all_sites=True)
    frame = dihydro.to_pandas(sites)
    assert list(frame.columns) == sites.columns
    assert (frame["mature_position"].dtype, frame["position"].dtype) == ("Int64", "int64")
    assert [None if pd.isna(cell) else cell for cell in frame.iloc[0]] == list(sites.row(0))


def test_python_callers_get_the_notes_as_warnings(trnas):
    with pytest.warns(dihydro.DihydroWarning, match="30 uridines outside tRNA") as caught:
        dihydro.predict("ACU" * 30)
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        dihydro.predict(trnas["yeast-Phe"])


@pytest.mark.parametrize("all_sites", [False, True])
def test_results_are_the_same_when_batches_wait_on_disk(contig, trnas, monkeypatch, all_sites):
    def results():
        run = Prediction(options=Options(all_sites=all_sites))
        batches = read_sequences({"c": contig, **trnas, "none": "ACGU"}, batch_bases=200)
        return pl.concat(run.listed(run.results(batches))), run.summary.counts

    in_memory, counts = results()
    monkeypatch.setattr(waiting, "_IN_MEMORY", 0)
    on_disk, same_counts = results()
    assert on_disk.equals(in_memory)
    assert same_counts == counts


def test_the_table_of_bases_spells_the_mature_trnas_and_has_predicts_scores(contig, trnas, tmp_path, capfd):
    path = fasta(tmp_path / "in.fa", c=contig, half=trnas["human-Lys"][:35])
    table = dihydro.find_trnas(path, per_base=True)
    assert table.columns == [
        "gene", "mature_position", "base", "sprinzl", "sequence_id", "position", "strand", "score", "call",
        "organism", "source",
    ]  # fmt: skip
    assert main(["trnas", path, "--format", "fasta"]) == 0
    spelled = table.group_by("gene").agg(pl.col("base").str.join().str.replace_all("U", "T"))
    assert dict(spelled.rows()) == read_fasta(capfd.readouterr().out)

    added = table.filter(pl.col("position").is_null())
    assert added["sprinzl"].to_list() == ["74", "75", "76", "-1", "74", "75", "76"]
    for base, position, strand in table.drop_nulls("position").select("base", "position", "strand").rows():
        there = contig[position - 1]
        assert base.replace("U", "T") == (there if strand == "+" else reverse_complement(there))

    columns = ["gene", "mature_position", "sprinzl", "position", "score", "call"]
    sites = dihydro.predict(path, all_sites=True, context="trna").drop_nulls("mature_position")
    assert table.filter(base="U")[columns].sort("position").equals(sites[columns])
    assert table.filter(pl.col("base") != "U")["score"].is_null().all()


def test_context_narrows_a_listing_before_the_highest_are_chosen(contig):
    every = dihydro.predict({"c": contig}, all_sites=True)
    assert dihydro.predict({"c": contig}, all_sites=True, context="trna").equals(every.filter(context="trna"))
    best_outside = every.filter(context="other").sort("score", descending=True, maintain_order=True).head(3)
    assert dihydro.predict({"c": contig}, top=3, context=["other", "pseudogene"]).equals(best_outside)
    with pytest.raises(dihydro.UsageError, match="unknown context 'mrna'"):
        dihydro.predict(contig, context="mrna")


def test_under_centre_a_drawing_shows_only_the_calls_that_are_counted(trnas):
    run = Prediction(options=Options(centre=True))
    (scored,) = run.scored(read_sequences({"window": trnas["yeast-Phe"][:33]}))
    assert trnas_of(scored, np.arange(1))[0].calls == ["17"]
    assert run.summary.counts.calls == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_that_the_annotation_does_not_cover_is_searched(contig, dna, tmp_path, order):
    covered = fasta(tmp_path / "covered.fa", plasmid=dna["yeast-Phe"], c=contig)
    other = fasta(tmp_path / "other.fa", d=contig)
    (tmp_path / "genes.bed").write_text("c\t300\t387\tlysine\t0\t-\n")
    with pytest.warns(
        dihydro.DihydroWarning, match=r"annotates .*covered.fa. The search was used for .*other.fa"
    ):
        found = dihydro.find_trnas([covered, other][::order], annotation=tmp_path / "genes.bed")
    assert sorted(found["gene"]) == ["d_301_Lys-UUU", "d_688_His-GUG", "lysine"]
