// The names that papers and databases give a tRNA, read as its isotype and anticodon. Text here is in lower case.

// Each isotype's letter, and the amino acid that it carries.
const ISOTYPES = [
  "Ala a alanine", "Arg r arginine", "Asn n asparagine", "Asp d aspartate", "Cys c cysteine", "Gln q glutamine",
  "Glu e glutamate", "Gly g glycine", "His h histidine", "Ile i isoleucine", "Ile2 - isoleucine", "Leu l leucine",
  "Lys k lysine", "Met m methionine", "fMet fm methionine", "iMet - methionine", "Phe f phenylalanine",
  "Pro p proline", "Sec u selenocysteine", "Ser s serine", "Sup - suppressor", "Thr t threonine",
  "Trp w tryptophan", "Tyr y tyrosine", "Val v valine",
].map((line) => line.split(" "));

// Human genetics (MT-TL1) and the annotation of animal mitochondria (trnL1) number the two of a kind in reverse.
const HGNC_CODONS = { l1: "uur", l2: "cun", s1: "ucn", s2: "agy" };
const MITOS_CODONS = { l1: "cun", l2: "uur", s1: "agn", s2: "ucn" };
const PARTNERS = { a: "U", c: "G", g: "C", u: "A" };
const WOBBLES = { r: "UC", y: "GA", n: "ACGU" }; // the bases at 34 that read the last of a family of codons

const TRIPLET = String.raw`(?:[-_(]?(?<triplet>[acgtu]{2}[acgturyn])\)?)?`;
const TRNA_NAMES = [
  String.raw`(?<mito>mt-?)?(?:trna)?[-_(]?(?<word>[if]met|ile2|[a-z]{3})\)?${TRIPLET}`, // tRNALeu(UUR)
  String.raw`(?<mito>mt-?)?trn(?<letter>fm|[a-z])(?<number>[12])?${TRIPLET}`, // trnK-UUU
  String.raw`(?<mito>mt-?)t(?<letter>[a-z])(?<hgnc>[12])?`, // MT-TL1
  String.raw`t(?<letter>[a-z])(?=\()${TRIPLET}`, // tK(UUU)
  String.raw`(?<word>[a-z]{6,})`, // lysine
].map((form) => new RegExp(`^${form}$`));

// The anticodons meant by a triplet: itself, or those that read a family of codons such as UUR.
function anticodonsOf(triplet) {
  const [first, second, third] = triplet.replaceAll("t", "u");
  if (!WOBBLES[third]) return [(first + second + third).toUpperCase()];
  return [...WOBBLES[third]].map((wobble) => wobble + PARTNERS[second] + PARTNERS[first]);
}

// The values that a tRNA of this name may have, by field. Nothing if it is no tRNA's name.
function trnaNamed(name) {
  if (/^[acgtu]{3}$/.test(name)) return { anticodon: anticodonsOf(name) };
  for (const form of TRNA_NAMES) {
    const { mito, word, letter, number, hgnc, triplet } = name.match(form)?.groups ?? {};
    const fitting = ISOTYPES.filter(([short, its, long]) => its === letter || [short.toLowerCase(), long].includes(word));
    if (!fitting.length) continue;
    const bases = triplet ?? HGNC_CODONS[letter + hgnc] ?? MITOS_CODONS[letter + number];
    const anticodon = bases && anticodonsOf(bases);
    const isotype = fitting.map(([short]) => (short === "Ile" && anticodon?.[0] === "CAU" ? "Ile2" : short));
    return { isotype, ...(anticodon && { anticodon }), ...(mito && { lineage: ["mitochondrion"] }) };
  }
}
