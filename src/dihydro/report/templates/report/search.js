// What a search means. It sees each item of the report as its facts:
//   kinds      words that describe it, such as tRNA-Lys-UUU
//   genes      those that it stands for, each with `names` and a `span` on its record
//   sites      each as [Sprinzl position, D or U, enzyme]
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

const enzymeOf = ([, , enzyme = ""]) => enzyme.split(" ")[0]; // DusA, without "(E. coli)"

// Words between commas must all fit, except that any of several positions or enzymes will do.
function parseWords(text, labels, allWords) {
  const asked = { positions: [], enzymes: [], places: [], words: [] };
  const typed = plain(text).replaceAll("−", "-").replace(/\b([du]) (e\d)/g, "$1$2"); // drawings write −1 and D e2
  for (const word of typed.split(/\s+/).filter(Boolean)) {
    const [, call, label] = word.match(/^([du]?)(.*)$/);
    // A record may be called U6, and i is more often a chromosome than an intron. In quotes, any word is a name.
    if (call && `\n${allWords}\n`.includes(`\n${word}\n`)) asked.words.push(wordPattern(word, true));
    else if (labels.includes(label) && label !== "i") asked.positions.push({ call: call.toUpperCase(), label });
    else if (word === "d") asked.positions.push({ call: "D" });
    else if (/^dus[1-4a-c]$/.test(word)) asked.enzymes.push(word);
    else if (/^\d+$/.test(label)) {
      asked.places.push({ place: Number(label), pattern: new RegExp(`(?<!\\d)${label}(?!\\d)`) });
    } else {
      const name = word.replace(/^["“](.+)["”]$/, "$1");
      // While a word is being typed its start is enough, but never for a triplet or a number.
      const whole = /(\d|(?<![a-z])[acgt]{3})$/.test(name) || wordPattern(name, true).test(allWords);
      asked.words.push(wordPattern(name, whole));
    }
  }
  return asked;
}

function parseSearch(text, filters, labels, allWords) {
  const parts = text.replace(/(?<=\d),(?=\d{3}\b)/g, "").split(",").filter((part) => part.trim());
  return { filters, choices: (parts.length ? parts : [""]).map((part) => parseWords(part, labels, allWords)) };
}

// Fills in what an item does not say, and readies its words.
function withWords({ kinds = [], genes = [{ names: [] }], sites = [], lineages = [], files = [] }) {
  const isoleucine = kinds.filter((kind) => kind.includes("Ile2")).map((kind) => kind.replace("Ile2", "Ile"));
  const shared = [...kinds, ...isoleucine, ...lineages];
  for (const gene of genes) gene.words = plain([...gene.names, ...shared].join("\n"));
  return { genes, sites, lineages, files };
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
    return !aboutSites || facts.sites.some((site) => siteFits(site, asked, filters));
  });
  return facts.genes.find((gene) => fitting.some((asked) => geneFits(gene, asked)));
}
