// A typed change as the words that notations.py gives each variant. All text here is in lower case.

// Each form gives the first position, the last or a length, the old bases and the new.
const SPAN = String.raw`(?<first>\d+)(?:[_-](?<last>\d+))?`;
const CHANGE_FORMS = [
  String.raw`(?<name>[a-z]{1,6}_?[a-z]*\d{5,}\.\d+|.+(?=:\d+:(?:\d*:[a-z]*|[a-z]+:)$)):(?<spdi>\d+):(?:(?<length>\d+)|(?<ref>[acgtn]*)):(?<alt>[acgtn]*)`,
  String.raw`(?<name>.+)[-:_](?<first>\d+)[-:_](?<ref>[acgtn]+|-)[-:_/](?<alt>[acgtn]+|-)`,
  ...[
    String.raw`(?<ref>[acgtun]+)?${SPAN}(?:d|-|del(?:[acgtun]+|\d+)?)`,
    String.raw`${SPAN}(?<ref>[acgtun]+)>(?<alt>[a-z]+)`,
    String.raw`${SPAN}del(?<ref>[acgtun]+?)?ins(?<alt>[acgtun]+)`,
    String.raw`(?<after>\d+)(?:(?:_\d+)?ins|\.\d+)(?<alt>[acgtun]+)`,
    String.raw`${SPAN}(?<unit>[acgtu]+)\[(?<copies>\d{1,3})\]`,
    String.raw`${SPAN}(?<kind>dup|inv)[acgtun]*`,
    String.raw`(?<ref>[acgtun]+)?(?<first>\d+)(?<alt>[acgtunryswkm]+)!*`,
  ].map((edit) => String.raw`(?:(?<name>.+):)?(?:(?<prefix>[gmnor]|mt)\.)?\(?${edit}\)?`),
].map((form) => new RegExp(`^${form}$`));

// The ways to read a word as a change, each a list of words that a variant must have.
function changeReadings(word) {
  const parts = CHANGE_FORMS.map((form) => word.match(form)?.groups).find(Boolean);
  if (!parts) return [];
  if (parts.unit) {
    parts.ref = "".padEnd(Math.min((parts.last ?? parts.first) - parts.first + 1, 1e4), parts.unit);
    parts.alt = parts.unit.repeat(parts.copies);
  }
  let [ref, alt] = [parts.ref, parts.alt].map((bases = "") => bases.replaceAll("u", "t").replace("-", ""));
  let first = Number(parts.first ?? Number(parts.spdi ?? parts.after) + 1);
  let length = parts.last ? parts.last - first + 1 : Number(parts.length ?? ref.length);
  if (!length && parts.first && parts.ref !== "-") length = word.match(/del([acgtu]+)$/)?.[1].length ?? 1;
  if (ref !== alt) {
    for (; ref && ref[0] === alt[0]; first++, length--) [ref, alt] = [ref.slice(1), alt.slice(1)];
    for (; ref && ref.at(-1) === alt.at(-1); length--) [ref, alt] = [ref.slice(0, -1), alt.slice(0, -1)];
  }
  const name = parts.name?.replace(/^chr(omosome_?)?/, "");
  const [, record, gene] = name?.match(/^(.+)\((.+?)(?:_v\d+)?\)$/) ?? [];
  // Where the record is one tRNA, n. counts along the record.
  const counts = /^[nr]$/.test(parts.prefix) ? ["n", "g"] : ["g"];
  return counts.flatMap((count) => {
    const edit = `@${count}:${first}:${length}:${parts.kind ?? alt}`;
    const names = [name, parts.name, count === "n" ? gene : record].filter(Boolean);
    return name ? names.map((each) => [`@${each}`, edit]) : [[edit]];
  });
}

// The words of the first reading that the report has. A change that it lacks is sought as plain text.
function changeWords(word, allWords) {
  const has = (each) => allWords.includes(`\n${each}\n`);
  return changeReadings(word).map((words) => words.map(plain)).find((words) => words.every(has));
}
