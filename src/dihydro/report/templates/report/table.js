// Tables of sites and of effects: their facts, their order and their CSV.

// Gives a row's values by the names of the columns, those that the table leaves unwritten too.
function rowReader(table) {
  const { implied } = JSON.parse(table.dataset.columns);
  const names = [...table.tHead.rows[0].cells].map((heading) => heading.dataset.column);
  return (row) => {
    const values = Object.fromEntries(names.map((name, at) => [name, row.cells[at].textContent]));
    for (const [name, { value }] of Object.entries(implied)) values[name] = value;
    for (const [name, { like }] of Object.entries(implied)) if (like) values[name] = values[like];
    return values;
  };
}

function rowFacts(row) {
  // Among several models, one call is enough. A variant's site is a D before or after it.
  const call = row.call ?? (row.called_by === "0" ? "U" : "D");
  const lost = row._knocked_out; // its enzyme, or "yes" if that could be either of two
  const sites = [[row.sprinzl ?? "", lost ? "KO" : call, lost?.replace("yes", "") || row.enzyme || row._enzyme]];
  if (row.variant_sprinzl) sites.push([row.variant_sprinzl, ""]);
  const kinds = [row.trna && `tRNA-${row._isoacceptor}`, row.context === "trna" ? "" : row.context, row.effect];
  const place = Number(row.position || NaN);
  return {
    gene: row.gene,
    record: row.sequence_id,
    organism: row.organism || row.source,
    file: row.source,
    isotype: row.isotype,
    anticodon: row.trna?.slice(-3),
    lineage: row.lineage,
    span: [place, place],
    kinds: [...kinds, row.variant, row.sample, row.filter, ...(row._words?.split(" ") ?? [])],
    sites,
  };
}

const naturally = new Intl.Collator("en", { numeric: true });

function sortRows(list, heading, labels) {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const { column } = heading.dataset;
  // Sprinzl positions go from 5′ to 3′, so the variable arm stands between 45 and 46.
  const compare = column.endsWith("sprinzl")
    ? (a, b) => labels.indexOf(a) - labels.indexOf(b)
    : (a, b) => a - b || naturally.compare(a, b);
  list.items.sort((first, second) => {
    const [a, b] = [first.values[column], second.values[column]];
    return !a - !b || compare(a, b) * direction; // empty cells stay last
  });
  list.holder.append(...list.items.map((item) => item.element));
}

// An apostrophe goes before users' text that a spreadsheet would run as a formula.
function csvOf(table, items) {
  const { saved, usersText } = JSON.parse(table.dataset.columns);
  const cell = (name, value) => {
    const text = usersText.includes(name) && /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
    return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const rows = items.map(({ values }) => saved.map((name) => cell(name, values[name])));
  return [saved, ...rows].map((row) => `${row.join(",")}\n`).join("");
}
