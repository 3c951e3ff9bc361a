// What a search means. It sees each item of the report as its facts:
//   kinds      words that describe it, such as tRNA-Lys-UUU
//   genes      those that it stands for, each with `names` and a `span` on its record
//   sites      each as [Sprinzl position, D or U, enzyme]
//   uncalled   the Sprinzl positions of its other uridines, which only a search such as U47 asks for
//   lineages, files

// Lower case, with each triplet in DNA letters, so that Lys-UUU and Lys-TTT are one.
function plain(text) {
  const triplets = /(?<![a-z0-9])[acgtu]{3}(?![a-z0-9])/g;
  return text.toLowerCase().replace(triplets, (triplet) => triplet.replaceAll("u", "t"));
}

// A word is found whole: ACC is not in Saccharomyces, nor GCC-1-1 in GCC-1-10.
function wordPattern(word, whole) {
  const before = /^[a-z0-9]/.test(word) ? "(?<![a-z0-9])" : "";
  const after = whole && /[a-z0-9]$/.test(word) ? "(?![a-z0-9])" : "";
  return new RegExp(before + word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&") + after);
}

// Words that people use, and the report's own for them.
const SYNONYMS = new Map(Object.entries({
  alanine: "ala", arginine: "arg", asparagine: "asn", aspartate: "asp", cysteine: "cys", glutamate: "glu",
  glutamine: "gln", glycine: "gly", histidine: "his", isoleucine: "ile", leucine: "leu", lysine: "lys",
  methionine: "met", phenylalanine: "phe", proline: "pro", selenocysteine: "sec", serine: "ser",
  threonine: "thr", tryptophan: "trp", tyrosine: "tyr", valine: "val",
  archaeal: "archaea", bacterial: "bacteria", chloroplast: "plastid", cytosolic: "eukaryote",
  eukaryotic: "eukaryote", mitochondria: "mitochondrion", mitochondrial: "mitochondrion", nuclear: "eukaryote",
}));

// Papers write Lys-UUU as tRNALys(UUU), LysUUU or Lys_UUU too.
const TRNA_NAME = /^(?:trna)?[-_(]?([if]met|ile2|[a-z]{3})\)?(?:[-_(]?([acgtu]{3})\)?)?$/;

function respelled(word) {
  const [, isotype, anticodon] = word.match(TRNA_NAME) ?? [];
  return SYNONYMS.get(word) ?? (anticodon ? plain(`${isotype}-${anticodon}`) : isotype) ?? word;
}

// What is typed for a name: the name itself, if the report has it.
function namePattern(typed, allWords) {
  const inReport = (word, whole) => wordPattern(word, whole).test(allWords);
  const bare = typed.replace(/^["“](.+)["”]$/, "$1").replace(/^>(?=.)/, ""); // or copied from a FASTA header
  const name = inReport(bare, false) ? bare : respelled(bare);
  // While a word is being typed its start is enough, but never for a triplet or a number.
  return wordPattern(name, /(\d|(?<![a-z])[acgt]{3})$/.test(name) || inReport(name, true));
}

const enzymeOf = ([, , enzyme = ""]) => enzyme.split(" ")[0]; // DusA, without "(E. coli)"

// Words between commas must all fit, except that any of several positions or enzymes will do.
function parseWords(text, labels, allWords) {
  const asked = { positions: [], enzymes: [], places: [], words: [] };
  const typed = plain(text)
    .replaceAll("−", "-") // as drawings write it
    .replace(/(?<!\S)([du]) (e?\d)/g, "$1$2") // D 47 is D47
    .replace(/(?<=\d) *([acgtun]+) *(?:-?>|→) */g, "$1>") // m.3243 A → G
    .replace(/(?<!\S)position (e?\d)/g, "$1");
  for (const word of typed.split(/\s+/).filter(Boolean)) {
    const [, call, label] = word.match(/^([du]?)(.*)$/);
    const change = !labels.includes(word) && changeWords(word, allWords);
    // A record may be called U6, and i is more often a chromosome than an intron. In quotes, any word is a name.
    if (call && `\n${allWords}\n`.includes(`\n${word}\n`)) asked.words.push(wordPattern(word, true));
    else if (change) asked.words.push(...change.map((each) => ({ test: (words) => `${words}\n`.includes(`\n${each}\n`) })));
    else if (labels.includes(label) && label !== "i") asked.positions.push({ call: call.toUpperCase(), label });
    else if (word === "d") asked.positions.push({ call: "D" });
    else if (/^dus[1-4a-c]$/.test(word)) asked.enzymes.push(word);
    else if (/^\d+$/.test(label)) {
      asked.places.push({ place: Number(label), pattern: new RegExp(`(?<!\\d)${label}(?!\\d)`) });
    } else asked.words.push(namePattern(word, allWords));
  }
  return asked;
}

function parseSearch(text, filters, labels, allWords) {
  const parts = text.replace(/(?<=\d),(?=\d{3}(?!\d))/g, "").split(",").filter((part) => part.trim());
  return { filters, choices: (parts.length ? parts : [""]).map((part) => parseWords(part, labels, allWords)) };
}

// Fills in what an item does not say, and readies its words.
function withWords({ kinds = [], genes = [{ names: [] }], sites = [], uncalled = [], lineages = [], files = [] }) {
  const isoleucine = kinds.filter((kind) => kind.includes("Ile2")).map((kind) => kind.replace("Ile2", "Ile"));
  const shared = [...kinds, ...isoleucine, ...lineages];
  for (const gene of genes) gene.words = plain([...gene.names, ...shared].join("\n"));
  return { genes, sites, uncalled, lineages, files };
}

function siteFits(site, { positions, enzymes }, filters) {
  const [label, call] = site;
  return (
    (!filters.position || filters.position === label) &&
    (!filters.enzyme || filters.enzyme === enzymeOf(site)) &&
    (!positions.length || positions.some((at) => (at.label ?? label) === label && (at.call || call) === call)) &&
    (!enzymes.length || enzymes.includes(enzymeOf(site).toLowerCase()))
  );
}

function geneFits({ words, span: [start, end] = [] }, asked) {
  const holds = (place) => (start <= end ? start <= place && place <= end : start <= place || place <= end);
  return (
    asked.words.every((pattern) => pattern.test(words)) &&
    asked.places.every(({ place, pattern }) => holds(place) || pattern.test(words))
  );
}

// The first of an item's genes that the search finds, if any.
function geneFound(facts, { filters, choices }) {
  if (filters.lineage && !facts.lineages.includes(filters.lineage)) return undefined;
  if (filters.file && !facts.files.includes(filters.file)) return undefined;
  const fitting = choices.filter((asked) => {
    const aboutSites = filters.position || filters.enzyme || asked.positions.length || asked.enzymes.length;
    const uncalled = asked.positions.filter(({ call, label }) => call === "U" && facts.uncalled.includes(label));
    const sites = [...facts.sites, ...uncalled.map(({ label }) => [label, "U"])];
    return !aboutSites || sites.some((site) => siteFits(site, asked, filters));
  });
  return facts.genes.find((gene) => fitting.some((asked) => geneFits(gene, asked)));
}
