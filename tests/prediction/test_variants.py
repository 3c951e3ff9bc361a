import gzip
import io
import random
import shutil

import polars as pl
import pytest
from Bio.Seq import reverse_complement

import dihydro
from benchmarks import variants as measured
from dihydro.cli.main import main
from dihydro.prediction.variants.run import VariantRun

HEADER = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
INTRON = "TTAATCCTTATTAA"


def vcf(*rows):
    return HEADER + "".join(f"{chrom}\t{at}\t.\t{ref}\t{alt}\t.\t.\t.\n" for chrom, at, ref, alt in rows)


def direct(table):
    return (
        table.filter(pl.col("effect").is_in(["lost", "gained"]))
        .select("position", "sprinzl", "effect")
        .rows()
    )


@pytest.fixture(scope="module")
def lysine(dna):
    """Human tRNA-Lys, with D at 16, 20 and 47, and a C at 17."""
    return dna["human-Lys"]


@pytest.fixture(scope="module")
def contig(lysine, noise):
    """The gene at 301-387, with an intron at 338-351."""
    return noise(1, 300) + lysine[:37] + INTRON + lysine[37:] + noise(2, 300)


def test_the_columns_and_each_kind_of_row(contig):
    changes = ["316T>C", "317C>T", "344C>A", f"10{contig[9]}>N", "310_370del"]
    table = dihydro.variants({"c": contig}, change=changes, lineage="cytosol")
    assert table.columns == [
        "sequence_id", "variant", "gene", "trna", "variant_sprinzl", "position", "sprinzl", "ref_score",
        "alt_score", "delta", "effect",
    ]  # fmt: skip
    table = table.filter(~pl.col("effect").is_in(["weaker", "stronger"]))
    assert table.select("variant", "trna", "variant_sprinzl", "position", "effect").rows() == [
        ("316T>C", "Lys-UUU", "16", 316, "lost"),
        ("317C>T", "Lys-UUU", "17", 317, "gained"),
        ("344C>A", "Lys-UUU", "i", None, "none"),
        (changes[3], None, None, None, "outside"),
        ("310_370del", "Lys-UUU", "10", None, "unfolded"),
    ]
    lost, gained = table.head(2).iter_rows(named=True)
    called = dihydro.predict({"c": contig}, lineage="cytosol").row(0, named=True)
    assert (lost["gene"], lost["ref_score"], lost["alt_score"]) == (called["gene"], called["score"], 0)
    assert (lost["delta"], gained["ref_score"], gained["delta"]) == (-called["score"], 0, gained["alt_score"])


@pytest.mark.parametrize(
    "text",
    [
        "20T>C",
        "20U>C",
        "U20C",
        "r.20u>c",
        "lys:20T>C",
        "lys:n.20T>C",
        "20 U > C",
        "20U→C",
        "19GT>GC",
        "20delinsC",
        "lys-20-T-C",
        "lys:20:T:C",
        "lys_20_T_C",
        "mt.20T>C",
    ],
)
def test_every_spelling_of_a_substitution(lysine, text):
    assert direct(dihydro.variants({"lys": lysine}, change=text)) == [(20, "20", "lost")]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["47del", "47delU", "46GT>G", "47_47del"], [(47, "47", "lost")]),
        (["20_21insU", "20insT", "20dup", "20T>TT"], [(20, "20a", "gained")]),
    ],
)
def test_every_spelling_of_an_indel(lysine, texts, expected):
    for text in texts:
        assert direct(dihydro.variants(lysine, change=text, lineage="cytosol")) == expected


@pytest.mark.parametrize(
    "text", ["", "twenty", "m.3243A", "0A>G", "20_25insA", "20_22delU", "25_20del", "20A>X"]
)
def test_a_change_that_cannot_be_read_is_refused(lysine, text):
    with pytest.raises(dihydro.UsageError, match="change"):
        dihydro.variants(lysine, change=text)


def test_a_change_that_disagrees_with_the_reference_is_refused_with_both_bases(lysine, contig, tmp_path):
    with pytest.raises(dihydro.InputError, match="has A at position 20, where 'lys' has T"):
        dihydro.variants({"lys": lysine}, change="20A>G")
    with pytest.raises(dihydro.InputError, match="outside 'lys', which has 73 bases"):
        dihydro.variants({"lys": lysine}, change="74A>G")
    wrong = next(base for base in "ACGT" if base != contig[4])
    (tmp_path / "v.vcf").write_text(vcf(("c", 316, "T", "C"), ("c", 5, wrong, "N")))
    with pytest.raises(
        dihydro.InputError, match=f"line 4.*has {wrong} at position 5, where 'c' has {contig[4]}"
    ):
        dihydro.variants({"c": contig}, vcf=tmp_path / "v.vcf")


@pytest.mark.parametrize("model", ["default", "dhu-pred"])
def test_a_mutant_scores_as_it_would_be_predicted(contig, model):
    """With the lineage fixed and the cloverleaf intact, the two ways to a score must agree."""
    for at, base in [(317, "T"), (316, "C"), (361, "A")]:
        rows = dihydro.variants(contig, change=f"{at}{contig[at - 1]}>{base}", model=model, lineage="cytosol")
        before, after = (
            dict(
                dihydro.predict(bases, model=model, all_sites=True, lineage="cytosol")[
                    "position", "score"
                ].rows()
            )
            for bases in (contig, contig[: at - 1] + base + contig[at:])
        )
        for row in rows.drop_nulls("position").iter_rows(named=True):
            assert row["ref_score"] == before.get(row["position"], 0)
            assert row["alt_score"] == pytest.approx(after.get(row["position"], 0), abs=0.05)


def test_the_minus_strand_mirrors_the_plus_strand(contig):
    rng, size = random.Random(3), len(contig)
    plus, minus = [], []
    for _ in range(150):
        start, length = rng.randrange(295, 392), rng.choice([1, 1, 1, 2, 3])
        ref = contig[start : start + length]
        alt = rng.choice(["", "".join(rng.choice("ACGT".replace(base, "")) for base in ref)])
        plus.append(f"{start + 1}_{start + length}del" + f"ins{alt}" * bool(alt))
        minus.append(
            f"{size - start - length + 1}_{size - start}del" + f"ins{reverse_complement(alt)}" * bool(alt)
        )
    forward = dihydro.variants(contig, change=plus)
    backward = dihydro.variants(reverse_complement(contig), change=minus).with_columns(
        position=size + 1 - pl.col("position"),
        variant=pl.col("variant").replace(dict(zip(minus, plus, strict=True))),
    )
    assert {"lost", "none", "outside"} <= set(forward["effect"])
    assert forward.drop("gene").sort(pl.all()).equals(backward.drop("gene").sort(pl.all()))


@pytest.mark.parametrize("minus", [False, True])
def test_an_indel_in_a_repeat_spares_the_exon_wherever_it_is_written(lysine, noise, minus, tmp_path):
    """G1 follows GG, A37 and A38 border an intron's AAA and A, and GG follows G73."""
    contig = noise(1, 297) + "TGG" + lysine[:37] + "AAATCCTTATTTTA" + lysine[37:] + "GGT" + noise(2, 297)
    size = len(contig)
    places = {("outside", None): [299, 301, 387, 389], ("none", "i"): [337, 340, 351, 352]}
    blocks = "36,37\t0,50" if minus else "37,36\t0,51"
    (tmp_path / "g.bed").write_text(f"c\t300\t387\tlys\t0\t.\t300\t387\t0\t2\t{blocks}\n")
    for (effect, sprinzl), own in places.items():
        changes = [f"{size + 1 - at if minus else at}{kind}" for at in own for kind in ("del", "dup")]
        reference = {"c": reverse_complement(contig) if minus else contig}
        table = dihydro.variants(reference, change=changes, annotation=tmp_path / "g.bed")
        assert table["effect"].to_list() == [effect] * len(changes)
        assert set(table.filter(pl.col("variant").str.ends_with("del"))["variant_sprinzl"]) == {sprinzl}


def test_a_vcf_may_be_open_as_text_but_must_be_one_file(lysine):
    table = dihydro.variants({"lys": lysine}, vcf=io.StringIO(vcf(("lys", 20, "T", "C"))))
    assert direct(table) == [(20, "20", "lost")]
    with pytest.raises(dihydro.UsageError, match="from a list; give one VCF"):
        dihydro.variants(lysine, vcf=["a.vcf", "b.vcf"])


def test_a_gene_across_the_origin(contig, tmp_path):
    circle = contig[330:] + contig[:330]
    (tmp_path / "g.bed").write_text("c\t657\t57\tlys\t0\t+\n")
    table = dihydro.variants({"c": circle}, change=["673T>C", "31T>A"], annotation=tmp_path / "g.bed")
    assert direct(table) == [(673, "16", "lost"), (31, "47", "lost")]


def test_saturation_is_every_substitution_and_its_names_read_back(contig):
    reference = {"c": reverse_complement(contig)}
    table = dihydro.variants(reference, saturate=True)
    names = table["variant"].unique(maintain_order=True)
    assert len(names) == 3 * 73
    assert dihydro.variants(reference, change=names.to_list()).equals(table)
    assert table.filter(effect="lost")["sprinzl"].to_list() == ["16"] * 3 + ["20"] * 3 + ["47"] * 3
    noise = dihydro.load_model("default").noise
    assert (table.filter(pl.col("effect").is_in(["weaker", "stronger"]))["delta"].abs() > noise).all()
    assert table.filter(effect="unfolded").is_empty()  # one base cannot undo so strong a cloverleaf


def test_no_trna_and_no_variant_still_give_the_columns(noise, tmp_path):
    (tmp_path / "v.vcf").write_text(HEADER)
    for way in [{"saturate": True}, {"vcf": tmp_path / "v.vcf"}]:
        assert dihydro.variants(noise(4, 300), **way).shape == (0, 11)


@pytest.mark.parametrize("ways", [{}, {"saturate": True, "change": "1A>G"}])
def test_the_variants_come_in_exactly_one_way(lysine, ways):
    with pytest.raises(dihydro.UsageError, match="one of three"):
        dihydro.variants(lysine, **ways)


class TestChromosomes:
    @pytest.mark.parametrize("record", ["chrM", "MT", "NC_012920.1"])
    @pytest.mark.parametrize("named", ["chrM:", "MT:", "NC_012920.1:m.", "m."])
    def test_the_names_of_the_mitochondrial_genome_match(self, contig, record, named):
        table = dihydro.variants({"chr6": contig[::-1], record: contig}, change=f"{named}316T>C")
        assert table.filter(effect="lost")["sequence_id"].to_list() == [record]

    def test_chr_is_optional(self, contig):
        assert direct(dihydro.variants({"5": "ACGT", "6": contig}, change="chr6:316T>C")) == [
            (316, "16", "lost")
        ]

    @pytest.mark.parametrize("change", ["316T>C", "m.316T>C", "NC_012920.1:316T>C"])
    def test_two_records_that_could_be_meant_are_refused(self, contig, change):
        with pytest.raises(dihydro.InputError, match="'chrM', 'MT'"):
            dihydro.variants({"chrM": contig, "MT": contig}, change=change)

    def test_other_chromosomes_of_a_vcf_are_counted_unless_none_matches(self, contig, tmp_path):
        (tmp_path / "v.vcf").write_text(vcf(("chr1", 5, "A", "C"), ("chr6", 316, "T", "C")))
        with pytest.warns(dihydro.DihydroWarning, match="1 variant on 1 other chromosome left out"):
            assert direct(dihydro.variants({"6": contig}, vcf=tmp_path / "v.vcf")) == [(316, "16", "lost")]
        with pytest.raises(dihydro.InputError, match="no record 'chr1'; the nearest id is 'chrI'"):
            dihydro.variants({"chrI": contig}, vcf=tmp_path / "v.vcf")


def test_the_command_reads_a_compressed_vcf_and_several_changes(contig, tmp_path, capfd):
    (tmp_path / "c.fa").write_text(f">c\n{contig}\n")
    (tmp_path / "v.vcf.gz").write_bytes(gzip.compress(vcf(("c", 316, "T", "C,<DEL>,A")).encode()))
    assert main(["variants", str(tmp_path / "c.fa"), "--vcf", str(tmp_path / "v.vcf.gz")]) == 0
    from_vcf, err = capfd.readouterr()
    assert "Tried 2 variants" in err
    assert "1 symbolic" in err
    assert main(["variants", "--change", "c:316T>C", "c:316T>A", str(tmp_path / "c.fa")]) == 0
    assert capfd.readouterr().out == from_vcf
    assert main(["variants", str(tmp_path / "c.fa"), "--saturate", "-o", str(tmp_path / "c.fa")]) == 2


def test_a_long_reference_is_checked_everywhere_whatever_the_order(contig, noise, monkeypatch):
    monkeypatch.setattr("dihydro.prediction.variants.run._REFERENCE_IN_MEMORY", 1000)
    monkeypatch.setattr("dihydro.prediction.variants.reference._READ_AT_ONCE", 5000)
    records = {"a": "ACGT", "long": noise(5, 700_000) + contig, "b": contig}
    places = [
        (name, random.Random(i).randrange(len(bases))) for i in range(50) for name, bases in records.items()
    ]
    changes = [f"{name}:{at + 1}{records[name][at]}>N" for name, at in places]
    table = dihydro.variants(records, change=[*changes, "long:700316T>C"])
    assert table["variant"].unique(maintain_order=True).to_list() == [
        *dict.fromkeys(changes),
        "long:700316T>C",
    ]
    assert direct(table)[-1] == (700_316, "16", "lost")


def test_a_pair_holds_the_reference_and_its_mutant(contig):
    from dihydro.formats.reader import read_sequences
    from dihydro.prediction.variants.pairs import pair_of

    run = VariantRun(change="320_321insT")
    mutants = next(run.effects(read_sequences(contig))).tried[0].mutants
    reference, mutant, replaced, new = pair_of(mutants, 0)
    assert (list(replaced), list(new)) == ([], [20])
    assert mutant.sequence == reference.sequence[:20] + "U" + reference.sequence[20:]
    assert (mutant.sprinzl[20], mutant.sprinzl.count("i")) == ("20a", len(INTRON))
    assert mutant.svg().startswith("<svg")


def test_a_patients_mitochondrial_variants(shared):
    genome = shared / "data/mitogenomes/Homo_sapiens_mitochondrion.gb"
    table = dihydro.variants(genome, change=["m.3250T>C", "m.3243A>G"])
    assert direct(table.filter(variant="m.3250T>C")) == [(3250, "20", "lost")]
    assert table.filter(variant="m.3243A>G").select("variant_sprinzl", "effect").rows() == [("14", "none")]


@pytest.mark.skipif(not shutil.which("bcftools"), reason="needs bcftools")
def test_the_sites_lost_and_gained_are_those_of_the_genome_that_bcftools_writes(shared, tmp_path):
    agreement = measured.against_consensus(tmp_path, seed=0)
    assert agreement.variants == 200
    assert agreement.lost + agreement.gained >= 5
    assert set(agreement.differing) <= set(agreement.renumbered)
    assert len(agreement.differing) <= 2
