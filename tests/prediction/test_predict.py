import random
import subprocess
import sys

import polars as pl
import pytest
from Bio.Seq import reverse_complement_rna

import dihydro
from dihydro.cli.main import main
from dihydro.formats.reader import read_sequences
from dihydro.prediction.options import Options
from dihydro.prediction.runs import Prediction, TrnaSearch

MODELS = ["default", "irnad-xgboost", "dhu-pred"]


def noise(seed, count):
    return "".join(random.Random(seed).choices("ACGU", k=count))


@pytest.fixture(scope="module")
def genome(trnas):
    """Genes on alternate strands, 9,000 bases apart."""
    genes = [trnas[name] for name in ("yeast-Phe", "yeast-Ser", "ecoli-Phe", "ecoli-His", "human-Sec")] * 3
    return "".join(
        noise(i, 9000) + (reverse_complement_rna(gene) if i % 2 else gene) for i, gene in enumerate(genes)
    )


def test_the_known_sites_and_their_enzymes_are_called(trnas):
    sites = dihydro.predict(
        {name: trnas[name] for name in ("yeast-Phe", "ecoli-Phe", "human-Lys", "human-mt-Trp")}
    )
    assert sites.columns == [
        "sequence_id", "position", "strand", "context", "trna", "sprinzl", "lineage", "enzyme", "score",
        "call", "gene", "mature_position", "source", "isotype", "organism",
    ]  # fmt: skip
    assert sites.select("sequence_id", "position", "trna", "lineage", "enzyme").rows() == [
        ("yeast-Phe", 16, "Phe-GAA", "eukaryote", "Dus1"),
        ("yeast-Phe", 17, "Phe-GAA", "eukaryote", "Dus1"),
        ("ecoli-Phe", 16, "Phe-GAA", "bacteria", "DusC"),
        ("ecoli-Phe", 20, "Phe-GAA", "bacteria", "DusA"),
        ("human-Lys", 16, "Lys-UUU", "eukaryote", "Dus1"),
        ("human-Lys", 20, "Lys-UUU", "eukaryote", "Dus2"),
        ("human-Lys", 47, "Lys-UUU", "eukaryote", "Dus3"),
    ]


def test_the_lineage_decides(trnas):
    def at_47(lineage):
        return (
            dihydro.predict(trnas["human-Lys"], lineage=lineage, all_sites=True)
            .filter(sprinzl="47")
            .row(0, named=True)
        )

    assert [at_47(lineage)["call"] for lineage in ("eukaryote", "bacteria", "archaea")] == ["D", "U", "U"]
    for fixed in ("bacteria", "archaea", "mitochondrion", "plastid"):
        assert (at_47(fixed)["lineage"], at_47(fixed)["enzyme"]) == (fixed, None)


def test_a_eukaryotes_compartments_are_still_inferred(trnas):
    found = dihydro.find_trnas([trnas["human-Lys"], trnas["human-mt-Trp"]], lineage="eukaryote")
    assert found["lineage"].to_list() == ["eukaryote", "mitochondrion"]


@pytest.mark.parametrize("model", MODELS)
def test_all_lists_every_uridine_once_and_the_other_listings_are_parts_of_it(trnas, model):
    records = {
        "a": "UU" + trnas["yeast-Phe"] + "UUU",
        "b": noise(1, 300),
        "one": "U",
        "none": "ACG",
        "empty": "",
    }
    every = dihydro.predict(records, model=model, all_sites=True)
    expected = [
        (name, i) for name, bases in records.items() for i, base in enumerate(bases, 1) if base == "U"
    ]
    assert every.select("sequence_id", "position").rows() == expected
    assert every["score"].is_between(0, 1).all()
    assert every["score"].to_list() == [float(f"{score:.6g}") for score in every["score"]]
    assert every["call"].to_list() == ["D" if score >= 0.5 else "U" for score in every["score"]]
    assert dihydro.predict(records, model=model).equals(every.filter(call="D"))
    for least in every["score"].sort().gather([0, 20, -2]):
        assert dihydro.predict(records, model=model, min_score=least).equals(
            every.filter(pl.col("score") >= least)
        )
    ranked = every.sort("score", descending=True, maintain_order=True)
    for top in (1, 30, 10**12):
        assert dihydro.predict(records, model=model, top=top).equals(ranked[:top])


def test_other_rna_is_ranked_but_never_called():
    sites = dihydro.predict(noise(2, 20_000), all_sites=True)
    assert set(sites["context"]) == {"other"}
    assert sites["score"].max() < 0.5
    assert sites["score"].n_unique() > len(sites) / 2
    assert all(
        sites[column].null_count() == len(sites) for column in ("trna", "sprinzl", "lineage", "enzyme")
    )


@pytest.mark.parametrize(
    ("cut", "adapter", "expected"),
    [
        (slice(0, 35), "", ["16", "20"]),
        (slice(0, 33), "AGAUCGGAAGAGCACACGUCU", ["16", "20"]),
        (slice(35, 76), "", ["47"]),
        (slice(26, 67), "", ["47"]),
    ],
)
def test_fragments_are_called(trnas, cut, adapter, expected):
    sites = dihydro.predict(trnas["human-Lys"][cut] + adapter, lineage="eukaryote")
    assert sites.select("context", "sprinzl").rows() == [("fragment", label) for label in expected]
    assert sites["position"].to_list() == [int(label) - cut.start for label in expected]


@pytest.mark.parametrize("model", MODELS)
def test_centre_lists_the_middle_base_called_or_not(trnas, model):
    windows = {"d47": trnas["human-Lys"][26:67], "other": noise(3, 20) + "U" + noise(4, 20)}
    every = dihydro.predict(windows, model=model, all_sites=True)
    assert dihydro.predict(windows, model=model, centre=True).equals(every.filter(position=21))
    with pytest.raises(dihydro.InputError, match="'even'"):
        dihydro.predict({"even": "AUUA"}, model=model, centre=True)


@pytest.mark.parametrize("model", MODELS)
def test_a_gene_on_the_minus_strand_scores_as_on_the_plus_strand(trnas, model):
    gene = (
        noise(5, 500) + trnas["human-Lys"][:37] + "UUAAUCCUUAUUAA" + trnas["human-Lys"][37:] + noise(6, 500)
    )
    plus, minus = (
        dihydro.predict(bases, model=model, all_sites=True).filter(context="trna")
        for bases in (gene, reverse_complement_rna(gene))
    )
    assert plus.filter(sprinzl="47")["position"].item() == 500 + 47 + 14
    assert len(plus.filter(sprinzl="i")) == 7
    assert minus.reverse().equals(
        plus.with_columns(position=len(gene) + 1 - pl.col("position"), strand=pl.lit("-"))
    )


@pytest.mark.parametrize("model", MODELS)
def test_results_do_not_depend_on_batches_or_threads(trnas, genome, model):
    records = {"genome": genome, **trnas, "half": trnas["human-Lys"][:35]}
    alone = dihydro.predict(records, model=model, all_sites=True)
    summaries = []
    for batch_bases, threads in [(9_040, 1), (54_445, 2), (10**6, 3)]:
        run = Prediction(model, Options(all_sites=True, threads=threads))
        assert pl.concat(run.listed(run.results(read_sequences(records, batch_bases=batch_bases)))).equals(
            alone
        )
        summaries.append(run.summary.counts)
    assert summaries[0] == summaries[1] == summaries[2]
    assert (summaries[0].trnas, summaries[0].uridines) == (15 + len(trnas), len(alone))


def test_a_gene_is_found_once_wherever_the_record_is_cut(trnas):
    dense = "".join(trnas["ecoli-Phe"] + noise(i, i % 40) for i in range(9000))
    search = TrnaSearch(Options())
    found = pl.concat(search.trnas(read_sequences({"dense": dense, "no": "ACGU"}, batch_bases=7_001)))
    assert len(found) == found["start"].n_unique() == search.summary.counts.trnas == 9000
    assert search.summary.counts.records_with_trna == 1


def test_a_trna_gene_in_a_reading_frame_is_called_like_any_other(trnas):
    coding = "AUG" + "GCU" * 20 + trnas["ecoli-Phe"] + "CC" + "GCU" * 20 + "UAA"
    assert dihydro.predict(coding)["position"].to_list() == [63 + 16, 63 + 20]
    assert dihydro.predict("A" + coding)["position"].to_list() == [64 + 16, 64 + 20]


class TestAnnotation:
    @pytest.fixture
    def bed(self, tmp_path):
        def write(*lines):
            (tmp_path / "genes.bed").write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))
            return tmp_path / "genes.bed"

        return write

    def test_only_the_annotated_genes_are_used(self, genome, bed):
        sites = dihydro.predict(
            {"chr": genome, "other": genome}, annotation=bed(["chr", 9000, 9076, "x", 0, "+"])
        )
        assert sites.select("sequence_id", "position").rows() == [("chr", 9016), ("chr", 9017)]

    def test_an_intron_too_long_to_find_is_spliced_out(self, trnas, bed):
        gene = reverse_complement_rna(trnas["human-Lys"][:37] + noise(7, 2000) + trnas["human-Lys"][37:])
        genes = bed(["chr", 0, 2076, "x", 0, "-", 0, 2076, 0, 2, "39,37", "0,2039"])
        assert dihydro.predict({"chr": gene}, annotation=genes).select("position", "sprinzl").rows() == [
            (30, "47"), (2057, "20"), (2061, "16"),
        ]  # fmt: skip
        assert dihydro.find_trnas({"chr": gene}, annotation=genes)["intron"].item() == "40-2039"

    def test_an_id_that_matches_no_record_is_shown_in_both_spellings(self, genome, bed):
        with pytest.raises(dihydro.InputError, match=r"'chrIV'.*'IV'"):
            dihydro.predict(
                {"Mito": "ACGU", "IV": genome}, annotation=bed(["chrIV", 9000, 9076, "x", 0, "+"])
            )

    def test_a_gene_annotated_twice_is_listed_once_and_half_a_gene_is_counted(self, genome, bed):
        spans = [(9000, 9076), (8997, 9078), (9000, 9040)]
        search = TrnaSearch(Options(annotation=bed(*(["chr", *span, "x", 0, "+"] for span in spans))))
        assert pl.concat(search.trnas(read_sequences({"chr": genome})))["start"].to_list() == [9001]
        assert search.summary.counts.unfitted == 1

    def test_a_gene_wholly_past_the_end_is_refused(self, bed):
        with pytest.raises(dihydro.InputError, match="starts at 201, but 'chr' has only 150"):
            dihydro.predict({"chr": noise(8, 150)}, annotation=bed(["chr", 200, 276, "x", 0, "+"]))

    def test_a_gene_with_no_cloverleaf_is_named(self, genome, bed):
        with pytest.warns(
            dihydro.DihydroWarning, match="1 annotated gene with no whole cloverleaf.*chr:101-176"
        ):
            assert dihydro.predict({"chr": genome}, annotation=bed(["chr", 100, 176, "x", 0, "+"])).is_empty()


@pytest.mark.parametrize(
    "options",
    [
        {"lineage": "yeast"}, {"strand": "reverse"}, {"all_sites": True, "top": 3}, {"min_score": 2},
        {"min_score": float("nan")}, {"top": 0}, {"top": 1.5}, {"threads": 0}, {"model": "best"},
    ],
)  # fmt: skip
def test_bad_options_are_refused(trnas, options):
    with pytest.raises(dihydro.UsageError):
        dihydro.predict(trnas["yeast-Phe"], **options)


def test_the_commands_say_what_they_cannot_judge(trnas, tmp_path, capfd):
    path = tmp_path / "in.fa"
    path.write_text(f">t\n{trnas['yeast-Phe']}\n>m\n{'ACU' * 30}\n")
    assert main(["predict", str(path), "--lineage", "archaea"]) == 0
    err = capfd.readouterr().err
    assert "30 uridines outside tRNA" in err
    assert "1 tRNA taken as archaeal" in err
    assert main(["trnas", str(path)]) == 0
    assert "Not a tRNA, and holding none: 1 record." in capfd.readouterr().err


def test_predicting_loads_no_training_or_plotting_library(trnas):
    code = (
        f"import dihydro, sys; dihydro.predict({trnas['yeast-Phe']!r}, all_sites=True); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True
    ).stdout.split()
    assert "dihydro.models.trna.model" in loaded
    assert not {"sklearn", "xgboost", "matplotlib", "Bio", "pooch"} & set(loaded)
