import gzip
import io
import random
import shutil
from pathlib import Path

import polars as pl
import pytest
from Bio import SeqIO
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
        "alt_score", "delta", "effect", "ref", "alt", "variant_position", "filter", "carriers", "sample",
        "genotype", "allele_fraction",
    ]  # fmt: skip
    table = table.filter(~pl.col("effect").is_in(["weaker", "stronger"]))
    assert table.select("variant", "trna", "variant_sprinzl", "position", "effect").rows() == [
        ("316T>C", "Lys-UUU", "16", 316, "lost"),
        ("317C>T", "Lys-UUU", "17", 317, "gained"),
        ("344C>A", "Lys-UUU", "i", None, "none"),
        (changes[3], None, None, None, "outside"),
        *[("310_370del", "Lys-UUU", "10", position, "lost") for position in (316, 320, 361)],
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
        "lys_20_T/C",
        "r.(20u>c)",
        "20C",
        "20Y",
        "T20C!",
    ],
)
def test_every_spelling_of_a_substitution(lysine, text):
    assert direct(dihydro.variants({"lys": lysine}, change=text)) == [(20, "20", "lost")]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            [
                "47del",
                "47delU",
                "46GT>G",
                "47_47del",
                "47d",
                "47-47d",
                "47del1",
                "1:46:T:",
                "1:46:1:",
                "1_47_T/-",
            ],
            [(47, "47", "lost")],
        ),
        (
            ["20_21insU", "20insT", "20dup", "20T>TT", "20.1T", "1:20::T", "1_21_-/T", "20T[2]"],
            [(20, "20a", "gained")],
        ),
    ],
)
def test_every_spelling_of_an_indel(lysine, texts, expected):
    for text in texts:
        assert direct(dihydro.variants({"1": lysine}, change=text, lineage="cytosol")) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "twenty",
        "m.3243A",
        "0A>G",
        "20_25insA",
        "20_22delU",
        "25_20del",
        "20A>X",
        "20T",
        "U20aC",
        "20aU>C",
        "20_1insA",
        "c.20T>C",
        "2C[4]",
        "g.[16T>C;20T>C]",
    ],
)
def test_a_change_that_cannot_be_read_is_refused(lysine, text):
    with pytest.raises(dihydro.UsageError, match="change"):
        dihydro.variants(lysine, change=text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("20C>T", "has C at position 20, where 'lys' has T .*swapped"),
        ("20A>G", "has A at position 20, where 'lys' has T .*other strand"),
        ("U21C", "where 'lys' has A .*not by Sprinzl numbers"),
        ("74A>G", "outside 'lys', which has 73 bases"),
    ],
)
def test_a_change_that_disagrees_with_the_reference_is_refused_with_the_likely_cause(lysine, text, said):
    with pytest.raises(dihydro.InputError, match=said):
        dihydro.variants({"lys": lysine}, change=text)


class TestMismatches:
    @pytest.fixture
    def run(self, contig):
        def run(right, wrong, header=""):
            lines = [("a", at, contig[at - 1], "N") for at in range(1, right + 1)]
            lines += [("c", 316, "T", "C"), *(("c", at, "G", "C") for at in [316, 320, 361, 900][:wrong])]
            return dihydro.variants({"a": contig, "c": contig}, vcf=io.StringIO(header + vcf(*lines)))

        return run

    def test_a_few_get_rows_and_a_note_with_both_bases(self, run, lysine):
        with pytest.warns(dihydro.DihydroWarning, match="c:316G>C has G at position 316, where 'c' has T"):
            assert run(0, 2).filter(pl.col("effect") != "weaker")["effect"].to_list() == [
                "lost",
                *["mismatch"] * 2,
            ]
        assert dihydro.variants(lysine, change="1G>A 20C>T")["effect"][-1] == "mismatch"

    def test_the_alleles_of_one_wrong_line_count_once(self, contig):
        table = dihydro.variants({"c": contig}, vcf=io.StringIO(vcf(("c", 316, "G", "A,C,T"))))
        assert table["effect"].to_list() == ["mismatch"] * 3

    def test_many_in_one_record_refuse_it_however_right_the_others_are(self, run):
        with pytest.raises(dihydro.InputError, match=r"line 204: c:316G>C.* 4 of 5 variants differ"):
            run(200, 4)

    def test_plinks_genotype_0_is_a_variant_where_its_ref_is_the_commoner_allele(self, contig):
        lines = ["c 316 . C T . . PR GT 0/0", "c 320 . T C . . PR GT 0/0", "c 330 . I D . . PR GT 0/1"]
        lines += ["c 361 . C . . . PR GT 0/0", "c 301 . G . . . PR GT 0/0"]
        with pytest.warns(dihydro.DihydroWarning) as caught:
            table = dihydro.variants({"c": contig}, vcf=io.StringIO("\n".join(["##source=PLINKv2", *lines])))
        assert table.select("variant", "effect").rows() == [
            ("c:316C>T", "mismatch"),
            ("c:361C>.", "mismatch"),
        ]
        said = " ".join(str(each.message) for each in caught)
        assert "may be swapped" in said and "Left out 2 alleles" in said

    def test_a_contig_of_another_length_is_refused_if_it_has_variants(self, run):
        with pytest.raises(dihydro.InputError, match="'c' a length of 689, and 'c' has 687"):
            run(0, 0, "##contig=<length=689,ID=c>\n")
        for header in ["##contig=<ID=a,length=9>\n", "##source=PLINKv1.90\n##contig=<ID=c,length=317>\n"]:
            assert direct(run(0, 0, header)) == [(316, "16", "lost")]


@pytest.mark.parametrize(
    ("lines", "lost"),
    [
        (["310\t.\tN\t<DEL>\t.\t.\tSVLEN=-8"], [316]),
        (["310\t.\tN\t<DEL:ME>\t.\t.\tCIEND=0,90;END=320"], [316, 320]),
        (["310\t.\tN\t<CN2>,<CN0>\t.\t.\tEND=320"], [316, 320]),
        (["0\t.\tN\t<DEL>\t.\t.\tEND=318"], [316]),
        (["100\t.\tN\t<INV>\t.\t.\tEND=500", "100\t.\tN\t<DUP>\t.\t.\tEND=500"], []),
        (["316\t.\tT\t*"], [316]),
        (["315\t.\tGTC\tG", "316\t.\tT\t*"], [316]),
        (["316\t.\tT\tY", "316\t.\tTC\tNN", "688\t.\tN\tA"], []),
    ],
)
def test_what_symbolic_and_ambiguous_alleles_remove(contig, lines, lost):
    table = dihydro.variants({"c": contig}, vcf=io.StringIO("".join(f"c\t{line}\n" for line in lines)))
    assert table.filter(effect="lost")["position"].to_list() == lost
    assert "mismatch" not in table["effect"]


def test_of_two_neighbouring_u_the_one_that_the_mutant_lacks_is_deleted(dna):
    phe = dna["yeast-Phe"]
    assert direct(dihydro.variants(phe, change="16del 17del", lineage="cytosol")) == [(17, "17", "lost")] * 2
    table = dihydro.variants(phe[:47] + "T" + phe[48:], change="47del 48del", lineage="cytosol")
    assert set(table["variant_sprinzl"]) == {"47"}  # a variable loop of four has a 48 and no 47


def test_a_long_allele_that_holds_the_gene_leaves_it_its_d(contig):
    changes = [f"201_500delins{new}" for new in ("C" + contig[250:450], reverse_complement(contig[200:500]))]
    table = dihydro.variants(
        {"c": contig}, change=[*changes, "201_500=", f"200{contig[199:500]}>{contig[199]}"]
    )
    assert table["effect"].to_list()[:4] == ["none", "none", "outside", "lost"]
    assert table["variant"][0] == "c:201_500delinsN[201]" and table["alt"][0] == f"C{contig[250:299]}..."


def test_each_carrier_of_a_variant_in_a_trna_gets_its_rows(contig):
    text = HEADER.rstrip() + "\tFORMAT\tP1\tP2\tP3\n"
    text += f"c\t5\t.\t{contig[4]}\tN\t.\t.\t.\tGT\t1\t1\t0\n"
    text += "c\t320\t.\tT\tC,A,G\t.\tweak\t.\tGT:AD\t0/1:6,4,0,0\t./.:.\t2|1:0,1,3,0\n"
    columns = ["alt", "filter", "carriers", "sample", "genotype", "allele_fraction"]
    together, apart = (
        dihydro.variants({"c": contig}, vcf=io.StringIO(text), per_sample=each)
        .filter(pl.col("effect").is_in(["lost", "outside"]))[columns]
        .rows()
        for each in (False, True)
    )
    outside, no_sample = ("N", None, 2, None, None, None), (None, None, None)
    assert together == [outside, ("C", "weak", 2, *no_sample), ("A", "weak", 1, *no_sample)]
    assert apart == [
        outside,
        ("C", "weak", 2, "P1", "0/1", 0.4),
        ("C", "weak", 2, "P3", "2|1", 0.25),
        ("A", "weak", 1, "P3", "2|1", 0.75),
    ]
    sites_only = dihydro.variants({"c": contig}, vcf=io.StringIO(vcf(("c", 316, "T", "C"))), per_sample=True)
    assert direct(sites_only) == [(316, "16", "lost")]
    with pytest.raises(dihydro.UsageError, match="need a VCF"):
        dihydro.variants(contig, saturate=True, per_sample=True)


def test_each_variant_is_counted_once(contig):
    from dihydro.formats.reader import read_sequences

    run = VariantRun(change="310_370del 316T>C 317C>T 344C>A 5del 316G>C")
    assert sum(len(each.table) for each in run.effects(read_sequences(contig))) > 8
    assert run.summary.effects == {"lost": 2, "gained": 1, "none": 1, "outside": 1, "mismatch": 1}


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
    shared_columns = ["variant", *forward.columns[3:11]]
    assert {"lost", "none", "outside"} <= set(forward["effect"])
    assert forward[shared_columns].sort(pl.all()).equals(backward[shared_columns].sort(pl.all()))


@pytest.mark.parametrize("minus", [False, True])
def test_an_indel_in_a_repeat_spares_the_exon_wherever_it_is_written(lysine, noise, minus, tmp_path):
    """G1 follows GG, A37 and A38 border an intron's AAA and A, and GG follows G73."""
    contig = noise(1, 297) + "TGG" + lysine[:37] + "AAATCCTTATTTTA" + lysine[37:] + "GGT" + noise(2, 297)
    size = len(contig)
    places = {("outside", None): [299, 301, 387, 389], ("none", "i"): [337, 340, 351, 352]}
    blocks = "36,37\t0,50" if minus else "37,36\t0,51"
    (tmp_path / "g.bed").write_text(f"c\t300\t387\tlys\t0\t.\t300\t387\t0\t2\t{blocks}\n")
    for (effect, sprinzl), positions in places.items():
        changes = [f"{size + 1 - at if minus else at}{kind}" for at in positions for kind in ("del", "dup")]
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
    first, last = circle[0], circle[-1]
    insertions = ["687_1insGGGG", f"687{last}>{last}GGGG", f"1{first}>GGGG{first}"]
    table = dihydro.variants({"c": circle}, change=[*insertions, "670_5del"], annotation=tmp_path / "g.bed")
    assert table.filter(pl.col("variant").is_in(insertions))["variant_sprinzl"].unique().to_list() == ["30"]
    assert direct(table.filter(variant="670_5del")) == [(673, "16", "lost"), (677, "20", "lost")]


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
        assert dihydro.variants(noise(4, 300), **way).shape == (0, 19)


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
    monkeypatch.setattr("dihydro.prediction.variants.reference._IN_MEMORY", 1000)
    monkeypatch.setattr("dihydro.prediction.variants.reference._READ_AT_ONCE", 5000)
    records = {"a": "ACGT", "long": noise(5, 700_000) + contig, "b": contig}
    places = [
        (name, random.Random(i).randrange(len(bases))) for i in range(50) for name, bases in records.items()
    ]
    changes = [f"{name}:{at + 1}{records[name][at]}=" for name, at in places]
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


class TestHumanMitochondrion:
    @pytest.fixture
    def genome(self, shared):
        return shared / "data/mitogenomes/Homo_sapiens_mitochondrion.gb"

    def test_the_manuals_patient(self, genome):
        root = Path(__file__).parents[2]
        lines = [
            line
            for line in (root / "docs/patient-variant.md").read_text("utf-8").splitlines()
            if "|" in line[:1]
        ]
        columns, _, *shown = (tuple(cell.strip(" `") for cell in line.split("|")[1:-1]) for line in lines)
        table = dihydro.variants(genome, vcf=root / "examples/patient.vcf", per_sample=True)
        assert table.select(columns).cast(pl.String).fill_null("").rows() == shown

    def test_the_notations_of_clinical_tools(self, genome):
        lost = {
            "m.3250T>C 26:3250T>C rCRS:3250T>C NC_012920:m.3250T>C MT:g.3250T>C MT-TL1:m.3250T>C": [3250],
            "NC_012920.1(MT-TL1):m.3250T>C NC_012920.1(TRNL1_v001):n.21T>C MT-TL1:n.21T>C 3250C": [3250],
            "gi|251831106|ref|NC_012920.1|:3250del m.3230_3304del m.16071_3263del m.3250T[0]": [3250],
            "NC_012920.1:5710:A:G chrM:5711:A:G": [5711],
            "MT-TQ:n.20T>C TRNQ:r.20del MTTQ:n.19_21del": [4381],
            "m.3201_4500del": [3250, 4381],
            "m.3243A>G m.3250dup MT-ND1:m.3308T>C 8281-8289d 315.1C m.3250T[3] m.514_523CA[4]": [],
        }
        bases = {"chrM": str(SeqIO.read(genome, "genbank").seq)}
        for reference in (genome, bases):
            table = dihydro.variants(reference, change=list(lost))
            for changes, positions in lost.items():
                for change in changes.split():
                    assert table.filter(variant=change, effect="lost")["position"].to_list() == positions, (
                        change
                    )
        assert table.filter(variant="m.3243A>G").select("variant_sprinzl", "effect").rows() == [
            ("14", "none")
        ]
        assert direct(dihydro.variants(genome, change="MT-TQ n.20T>C")) == [(4381, "20", "lost")]
        assert set(table.filter(variant="m.16071_3263del")["trna"]) == {"Phe-GAA", "Val-UAC", "Leu-UAA"}

    @pytest.mark.parametrize("change", ["NC_012920.1:n.21del", "r.21del", "MT-ND1:n.21del", "MT-TL1:n.99del"])
    def test_a_position_in_a_transcript_needs_its_trna(self, genome, change):
        with pytest.raises(dihydro.UsageError, match=r"counts within a transcript|has positions 1 to 75"):
            dihydro.variants(genome, change=change)

    def test_its_names_match_no_other_genome(self, genome, contig):
        zebrafish = SeqIO.read(genome.with_name("Danio_rerio_mitochondrion.gb"), "genbank")
        for name in ("NC_012920.1", "rCRS", "26"):
            with pytest.raises(dihydro.InputError, match="human mitochondrial genome of 16,569"):
                dihydro.variants({"MT": str(zebrafish.seq)}, change=f"{name}:m.3250del")
        with pytest.raises(dihydro.InputError, match="no record of the reference is mitochondrial"):
            dihydro.variants(contig, change="m.316del")


@pytest.mark.skipif(not shutil.which("bcftools"), reason="needs bcftools")
def test_the_genes_and_calls_left_are_those_of_the_genome_that_bcftools_writes(shared, tmp_path):
    agreement = measured.against_consensus(tmp_path, seed=0)
    assert agreement.variants == 200
    assert agreement.lost + agreement.gained >= 5
    assert set(agreement.differing) <= set(agreement.renumbered)
    assert len(agreement.differing) <= 2
