"""Annotations that are a little wrong, and genes across the origin of a circle."""

import polars as pl
import pytest
from Bio.Seq import Seq, reverse_complement
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

import dihydro
from dihydro.formats.reader import read_sequences
from dihydro.prediction.options import Annotation, Options
from dihydro.prediction.runs import Prediction
from dihydro.sequences import Gene

PLACE = ("start", "end", "strand")


def annotation(**genes):
    return Annotation("genes", genes)


@pytest.fixture(scope="module")
def contig(dna, noise):
    """tRNA-Phe at 301-373, and tRNA-Lys on the minus strand at 674-746."""
    return (
        noise(1, 300)
        + dna["yeast-Phe"]
        + noise(2, 300)
        + reverse_complement(dna["human-Lys"])
        + noise(3, 300)
    )


def record(bases, *features):
    features = [
        SeqFeature(SimpleLocation(start, end, strand), "tRNA", qualifiers=qualifiers)
        for start, end, strand, qualifiers in features
    ]
    return SeqRecord(Seq(bases), id="c", features=features)


@pytest.mark.parametrize("strand", [1, -1])
def test_a_feature_lends_its_name_and_the_search_goes_on_whatever_its_strand(contig, strand):
    found = dihydro.find_trnas(record(contig, (299, 373, strand, {"gene": ["trnF"]})))
    assert found.select(*PLACE, "gene").rows() == [(301, 373, "+", "trnF"), (674, 746, "-", "c_674_Lys-UUU")]


def test_an_annotation_file_means_its_genes_only_even_on_the_wrong_strand(contig):
    found = dihydro.find_trnas({"c": contig}, annotation=annotation(c=[Gene("-", ((300, 373),), "trnF")]))
    assert found.select(*PLACE, "gene").rows() == [(301, 373, "+", "trnF")]


def test_an_annotated_pseudogene_is_listed_and_not_called(contig):
    for source, genes in [
        (record(contig, (300, 373, 1, {"pseudo": [""]})), None),
        ({"c": contig}, annotation(c=[Gene("+", ((300, 373),), pseudogene=True)])),
    ]:
        assert dihydro.find_trnas(source, annotation=genes)["status"][0] == "pseudogene"
        sites = dihydro.predict(source, annotation=genes, all_sites=True).filter(
            pl.col("position").is_between(301, 373)
        )
        assert set(sites.select("context", "call", "mature_position").rows()) == {("pseudogene", "U", None)}


def test_genes_that_overhang_their_contig_are_clipped(contig):
    genes = annotation(c=[Gene("+", ((-2, 71),)), Gene("-", ((371, 444),))])
    found = dihydro.find_trnas({"c": contig[302:744]}, annotation=genes)
    assert found.select(PLACE).rows() == [(1, 71, "+"), (372, 442, "-")]


def test_an_annotation_may_cover_more_records_than_the_input(contig):
    genes = annotation(c=[Gene("+", ((300, 373),))], d=[Gene("+", ((0, 70),))] * 2)
    with pytest.warns(
        dihydro.DihydroWarning, match="2 annotated genes left out, as no record has the id 'd'"
    ):
        assert len(dihydro.find_trnas({"c": contig}, annotation=genes)) == 1


@pytest.mark.parametrize("size", [3_000, 600_000], ids=["in one batch", "cut"])
@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize("written", [None, "start past end", "two parts", "end past the length"])
def test_a_gene_across_the_origin_has_the_sites_that_it_has_elsewhere(dna, noise, size, strand, written):
    gene = dna["human-Lys"] if strand == "+" else reverse_complement(dna["human-Lys"])
    line, turn = noise(4, 500) + gene + noise(5, size - 573), 530
    exons = {
        "start past end": ((size - 30, 43),),
        "two parts": ((size - 30, size), (0, 43)),
        "end past the length": ((size - 30, size + 43),),
    }
    genes = annotation(c=[Gene(strand, exons[written])]) if written else None
    circle = {"before": "ACGT", "c": line[turn:] + line[:turn], "after": "TT"}

    found = dihydro.find_trnas(circle, annotation=genes)
    assert found.select(*PLACE, "intron").rows() == [(size - 29, 43, strand, None)]
    run = Prediction(options=Options(annotation=genes, all_sites=True))
    sites = pl.concat(run.listed(run.results(read_sequences(circle)))).filter(sequence_id="c")
    expected = dihydro.predict(line, all_sites=True).with_columns((pl.col("position") - 1 - turn) % size + 1)
    columns = ["position", "strand", "context", "sprinzl", "call", "mature_position"]
    assert sites.select(columns).sort("position").equals(expected.select(columns).sort("position"))
    calls = Prediction(options=Options(annotation=genes))
    list(calls.results(read_sequences(circle)))
    assert calls.summary.counts.uridines == run.summary.counts.uridines == len(sites) + 3
