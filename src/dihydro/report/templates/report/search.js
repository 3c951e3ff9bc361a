// What a search means. An item of the report has an entry for each gene or organism that it stands for, with:
//   gene, place, record, organism, file   its names
//   isotype, anticodon, lineage
//   span       where it lies on its record
//   kinds      other words that describe it, such as tRNA-Lys-UUU fragment
//   sites      each as [Sprinzl position, D or U or KO (knocked out), enzyme]
//   uncalled   the Sprinzl positions of its other uridines, which only a search such as U47 asks for

const NAMES = ["gene", "place", "record", "organism", "file"]; // a name that two have is taken for the first
const LINEAGE_WORDS = new Map(Object.entries({
  archaea: "archaeal", bacteria: "bacterial", eukaryote: "cytosolic eukaryotic nuclear",
  mitochondrion: "mitochondria mitochondrial", plastid: "chloroplast",
}).flatMap(([lineage, others]) => [lineage, ...others.split(" ")].map((word) => [word, lineage])));

// Lower case, with each triplet in DNA letters, so that Lys-UUU and Lys-TTT are one.
function plain(text) {
  const triplets = /(?<![a-z0-9])[acgtu]{3}(?![a-z0-9])/g;
  return text.toLowerCase().replace(triplets, (triplet) => triplet.replaceAll("u", "t"));
}

// Fills in what an item does not say, and readies its words.
function entryOf({ kinds = [], sites = [], uncalled = "", ...fields }) {
  const words = plain([fields.gene, fields.record, fields.organism, ...kinds].filter(Boolean).join("\n"));
  return { ...fields, sites, uncalled: uncalled.split(" "), words };
}

// What the report has to find. Only a drawing says where a gene lies, so the gene's rows learn it here.
function vocabularyOf(entries, labels) {
  const key = ({ record, gene }) => `${record} ${gene}`;
  const places = new Map(entries.filter((entry) => entry.place).map((entry) => [key(entry), entry.place]));
  for (const entry of entries) entry.place ??= places.get(key(entry));
  const distinct = (field) => [...new Set(entries.map((entry) => entry[field]))].filter(Boolean);
  const names = Object.fromEntries([...NAMES, "lineage"].map((field) => [field, distinct(field)]));
  return { labels, names, words: `\n${distinct("words").join("\n")}\n` };
}

// A term is a `test` of an entry, and what it `says` to the reader.
const hasOneOf = (field, values) => ({
  test: (entry) => values.includes(entry[field]),
  says: `${field} ${values.slice(0, 4).join(" or ")}`,
});

// A whole name finds only what has that name: trnK is not trnK.2. A long one may be given as it is shown, with a gap.
function nameTerm(typed, { labels, names }) {
  const bare = typed.replace(/^["“](.+)["”]$/, "$1").replace(/^>(?=.)/, ""); // or copied from a FASTA header
  const [start, end] = bare.split("…");
  const lower = bare.toLowerCase();
  const ways = [
    (name) => name === typed || name === bare,
    (name) => (end ? name.startsWith(start) && name.endsWith(end) : name.toLowerCase() === lower),
  ];
  // 20 is a position, even where a chromosome has that name.
  const fields = /^\d/.test(typed) && labels.includes(typed) ? ["gene"] : NAMES;
  for (const fits of ways) {
    const field = fields.find((each) => names[each].some(fits));
    if (field) return hasOneOf(field, names[field].filter(fits));
  }
}

// Other words are found whole, if the report has them so: GCC-1-1 is not in GCC-1-10. Else their start is enough.
function wordTerm(word, { words }) {
  const before = /^[a-z0-9]/.test(word) ? "(?<![a-z0-9])" : "";
  const start = before + word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const whole = new RegExp(/[a-z0-9]$/.test(word) ? `${start}(?![a-z0-9])` : start);
  const pattern = /\d$/.test(word) || whole.test(words) ? whole : new RegExp(start);
  return { test: (entry) => pattern.test(entry.words), says: `the word ${word}${pattern === whole ? "" : "…"}` };
}

function placeTerm(place) {
  const pattern = new RegExp(`(?<!\\d)${place}(?!\\d)`);
  const holds = ([start, end] = []) => (start <= end ? start <= place && place <= end : start <= place || place <= end);
  return { test: (entry) => holds(entry.span) || pattern.test(entry.words), says: `base ${place} of a record` };
}

// Adds one word to what is `asked`: to its terms, or to the positions, enzymes and states of the sites to find.
function readWord(typed, asked, vocabulary) {
  const word = plain(typed).replace(/^["“>]|["”]$/g, "");
  const [, call, label] = word.match(/^([du]?)(.*)$/);
  const isPosition = vocabulary.labels.includes(label) && label !== "i";
  const name = nameTerm(typed, vocabulary);
  const change = !vocabulary.labels.includes(word) && changeWords(word, vocabulary.words);
  const trna = (word !== "trna" || typed === "trnA") && trnaNamed(word);
  if (name) asked.terms.push(name);
  else if (change) {
    const test = (entry) => change.every((each) => `\n${entry.words}\n`.includes(`\n${each}\n`));
    asked.terms.push({ test, says: `the change ${typed}` });
  } else if (isPosition || word === "d") asked.positions.push({ call: call.toUpperCase(), label });
  else if (word === "ko") asked.knockedOut = true;
  else if (/^dus[1-4a-c]$/.test(word)) asked.enzymes.push(`Dus${word.at(-1).toUpperCase()}`);
  else if (/^\d+$/.test(label)) asked.terms.push(placeTerm(Number(label)));
  else if (LINEAGE_WORDS.has(word)) asked.terms.push(hasOneOf("lineage", [LINEAGE_WORDS.get(word)]));
  else if (trna) asked.terms.push(...Object.entries(trna).map(([field, values]) => hasOneOf(field, values)));
  else asked.terms.push(wordTerm(word, vocabulary));
}

// Words between commas must all fit, except that any of several positions or enzymes will do.
function parseWords(text, vocabulary) {
  const asked = { terms: [], positions: [], enzymes: [], knockedOut: false };
  const name = nameTerm(text, vocabulary);
  if (name) return { ...asked, terms: [name] };
  const tidied = text
    .replaceAll("−", "-") // as drawings write it
    .replace(/(?<!\S)([du]) (e?\d)/gi, "$1$2") // D 47 is D47
    .replace(/(?<=\d) *([acgtun]+) *(?:-?>|→) */gi, "$1>") // m.3243 A → G
    .replace(/ (?=\([a-z]{3}\))/gi, "") // Leu (UUR)
    .replace(/(?<!\S)position (e?\d)/gi, "$1")
    .replace(/(?<!\S)knock(ed)?[- ]?out(?!\S)/gi, "ko");
  for (const typed of tidied.split(/\s+/).filter(Boolean)) readWord(typed, asked, vocabulary);
  return asked;
}

function parseSearch(text, filters, vocabulary) {
  const parts = nameTerm(text, vocabulary) ? [text] : text.replace(/(?<=\d),(?=\d{3}(?!\d))/g, "").split(",");
  const choices = parts.map((part) => part.trim()).filter(Boolean);
  return { filters, choices: (choices.length ? choices : [""]).map((part) => parseWords(part, vocabulary)) };
}

// How the words were read, for example "isotype Leu, anticodon UAA or CAA, a D at 20".
function explained({ choices }) {
  const site = ({ call, label }) => [call ? `a ${call}` : "a site", label].filter(Boolean).join(" at ");
  const parts = ({ terms, positions, enzymes, knockedOut }) => [
    ...terms.map((term) => term.says),
    positions.map(site).join(" or "),
    enzymes.length && `a site of ${enzymes.join(" or ")}`,
    knockedOut && "a knocked-out site",
  ];
  return choices.map((asked) => parts(asked).filter(Boolean).join(", ")).join("; or else ");
}

function siteFits([label, state, enzyme], { positions, enzymes, knockedOut }, filters) {
  const call = state === "KO" ? "U" : state;
  return (
    (!filters.position || filters.position === label) &&
    (!filters.enzyme || filters.enzyme === enzyme) &&
    (!positions.length || positions.some((at) => (at.label || label) === label && (at.call || call) === call)) &&
    (!enzymes.length || enzymes.includes(enzyme)) &&
    (!knockedOut || state === "KO")
  );
}

function entryFits(entry, { filters, choices }) {
  if (["lineage", "organism", "file"].some((field) => filters[field] && filters[field] !== entry[field])) return false;
  return choices.some((asked) => {
    if (!asked.terms.every((term) => term.test(entry))) return false;
    const { positions, enzymes, knockedOut } = asked;
    if (!(filters.position || filters.enzyme || positions.length || enzymes.length || knockedOut)) return true;
    const uncalled = positions.filter(({ call, label }) => call === "U" && entry.uncalled.includes(label));
    return [...entry.sites, ...uncalled.map(({ label }) => [label, "U"])].some((site) => siteFits(site, asked, filters));
  });
}
