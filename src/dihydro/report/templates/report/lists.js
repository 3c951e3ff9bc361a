// The report's lists (drawings, or a table's rows), which one search narrows together and each pages through.

const SHOW_MORE = 4; // steps at a click
const READ = 40; // pixels of a list that must show below the menu for it to count as being read
const thousands = (count) => count.toLocaleString("en");

// An item's entries for the search: one for each of its sets of facts, and each gene that it lists.
function listedEntries(element) {
  const genes = [...element.querySelectorAll(".genes li")].map(({ textContent, dataset }) => ({
    gene: textContent,
    record: dataset.record ?? textContent,
    place: dataset.place,
    span: dataset.span?.split(" ").map(Number),
    label: dataset.short ?? textContent,
  }));
  const facts = [JSON.parse(element.dataset.facts)].flat();
  return facts.flatMap((each) => (genes.length ? genes : [{}]).map((gene) => entryOf({ ...each, ...gene })));
}

// `known` holds the entries of earlier items by id, since a row of the heat map shares its cloverleaf's.
function readList(element, known) {
  const holder = element.querySelector(".items");
  const table = element.querySelector("table.sites");
  const valuesOf = table && rowReader(table);
  const items = [...holder.children].map((child) => {
    const values = valuesOf?.(child);
    const entries = known.get(child.dataset.like) ?? (values ? [entryOf(rowFacts(values))] : listedEntries(child));
    if (child.id) known.set(child.id, entries);
    return { element: child, values, entries };
  });
  const step = Number(element.dataset.step);
  const svgElements = element.querySelector(".elements")?.textContent.split("\n");
  return { element, holder, table, items, step, limit: step, found: items, svgElements };
}

// Most cloverleaves are put together only when they are shown: see cards.py, which has escaped their text.
function assemble(card, svgElements) {
  const drawing = card.dataset.elements.split(" ").map((number) => svgElements[number]).join("><");
  card.insertAdjacentHTML("afterbegin", drawing);
  delete card.dataset.elements;
}

function nameAfter(item, entry) {
  for (const field of ["label", "place"]) {
    for (const text of item.element.querySelectorAll(`.${field}`)) text.textContent = entry[field] ?? "";
  }
  item.entry = entry;
}

function showList(list, search, searching) {
  list.found = [];
  for (const item of list.items) {
    const entry = item.entries.find((each) => entryFits(each, search));
    if (entry) list.found.push(item);
    const hidden = !entry || list.found.length > list.limit;
    if (item.element.hidden !== hidden) item.element.hidden = hidden;
    if (item.element.dataset.elements) {
      if (hidden) continue;
      assemble(item.element, list.svgElements);
    }
    if (entry?.label && entry !== item.entry) nameAfter(item, entry);
  }
  const [found, all, { noun }] = [list.found.length, list.items.length, list.element.dataset];
  const more = list.element.querySelector(".more");
  const matching = searching ? ` that match, out of ${thousands(all)}` : "";
  more.hidden = !searching && all <= list.step;
  more.firstElementChild.textContent = found
    ? `Showing ${thousands(Math.min(found, list.limit))} of ${thousands(found)} ${noun}${matching}.`
    : `None of the ${thousands(all)} ${noun} matches.`;
  for (const control of more.querySelectorAll("button, .printed")) control.hidden = found <= list.limit;
  if (list.holder.matches("tbody")) {
    list.element.querySelector(".save").hidden = !found;
    const cut = list.element.closest("section").querySelector(".left-out.note");
    const whole = cut ? ` of these ${thousands(all)} rows` : " of all rows";
    const extent = searching ? ` of the ${thousands(found)} found` : whole;
    list.element.querySelector("[data-extent]").textContent = extent;
  }
}

// A filter offers the values that the report has, and is left out if there is nothing to choose between.
function fillFilters(report, entries, { labels, names }) {
  const sites = entries.flatMap((entry) => entry.sites);
  const positions = new Set(sites.map(([label]) => label));
  const values = {
    ...names,
    position: labels.filter((label) => positions.has(label)),
    enzyme: sites.map(([, , enzyme]) => enzyme).sort(),
    // Where no input names its organisms, they are the files.
    organism: new Set([...names.file, ...names.organism]).size > names.file.length ? names.organism.toSorted() : [],
  };
  for (const select of report.querySelectorAll("[data-filter]")) {
    const choices = [...new Set(values[select.dataset.filter])].filter(Boolean);
    const shown = (value) => (select.dataset.filter === "position" && value === "i" ? "intron" : value);
    select.append(...choices.map((value) => new Option(shown(value), value)));
    select.hidden = choices.length < 2;
  }
}

function download(text, type, nameParts, extension) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  const words = nameParts.filter(Boolean).join(" ").match(/[\p{L}\d_-]+(\.[\p{L}\d_-]+)*/gu) ?? ["figure"];
  link.download = `${words.join("_")}.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

class Report {
  constructor(element) {
    const known = new Map();
    this.element = element;
    this.lists = [...element.querySelectorAll(".list")].map((list) => readList(list, known));
    const entries = this.lists.flatMap((list) => list.items.flatMap((item) => item.entries));
    this.vocabulary = vocabularyOf(entries, element.dataset.labels.split(" "));
    this.finder = element.querySelector(".finder");
    this.says = element.querySelector("#search-says");
    this.hint = this.says.textContent;
    this.controls = [...element.querySelectorAll(".filters :is(input, select)")];
    fillFilters(element, entries, this.vocabulary);
    for (const control of this.controls) control.addEventListener("input", () => this.searchInView());
    this.controls[0].addEventListener("keydown", ({ key }) => key === "Enter" && this.searchInView(true));
    // Headings stick, and links land, just below the menu.
    const covered = () => element.style.setProperty("--finder", `${this.sticks ? this.finder.offsetHeight : 0}px`);
    new ResizeObserver(covered).observe(this.finder);
    element.addEventListener("click", (event) => this.click(event));
    element.addEventListener("pointerover", ({ target }) => {
      const cell = target.closest("td.id");
      if (cell) cell.title = cell.textContent; // it may be cut short
    });
    this.search();
  }

  search() {
    const [box, ...selects] = this.controls;
    const filters = Object.fromEntries(selects.map((select) => [select.dataset.filter, select.value]));
    const asked = Object.entries({ search: box.value.trim(), ...filters }).filter(([, value]) => value);
    this.asked = asked.map(([name, value]) => `${name} “${value}”`).join(", ");
    const search = parseSearch(box.value.trim(), filters, this.vocabulary);
    this.says.textContent = explained(search) ? `Looking for ${explained(search)}.` : this.hint;
    for (const list of this.lists) showList(list, search, Boolean(this.asked));

    const printed = this.element.querySelector("[data-searched]");
    printed.textContent = `Only what matches is printed: ${this.asked}.`;
    printed.hidden = this.element.querySelector("[data-reset]").hidden = !this.asked;
    for (const link of this.element.querySelectorAll("nav a")) this.summarise(link);
  }

  get sticks() {
    return getComputedStyle(this.finder).position === "sticky";
  }

  // Stays with the list that is being read if that has a match, and else goes to the first that has.
  // Where the box would scroll away, that waits for Enter.
  searchInView(entered = false) {
    const { top, bottom } = this.finder.getBoundingClientRect();
    const read = top < 1 && this.lists.find((list) => list.element.getBoundingClientRect().bottom > bottom + READ);
    this.search();
    const list = [read, ...this.lists].find((each) => each?.found?.length);
    if (!this.asked || !list || !(entered || this.sticks)) return;
    list.element.closest("section").scrollIntoView();
    if (list.found[0].element.getBoundingClientRect().bottom > innerHeight) list.element.scrollIntoView();
  }

  // The menu says how much each section holds. Of its several lists, those with no match give way.
  summarise(link) {
    const lists = this.lists.filter((list) => list.element.closest("section").id === link.hash.slice(1));
    const found = lists.reduce((sum, list) => sum + list.found.length, 0);
    link.querySelector("output").textContent = this.asked && lists.length ? thousands(found) : "";
    for (const list of lists) list.element.hidden = found > 0 && !list.found.length;
  }

  click(event) {
    const control = event.target.closest("button, a[href^='#']");
    if (!control) return;
    const list = this.lists.find((each) => each.element.contains(control));
    if (control.hash) {
      event.preventDefault(); // the web page's history is for its results
      return this.reveal(this.element.querySelector(control.hash));
    }
    if (control.dataset.save) return this.save(control, list);
    if (control.matches(".sort")) sortRows(list, control.parentNode, this.vocabulary.labels);
    else if (control.dataset.show) list.limit += control.dataset.show === "all" ? Infinity : SHOW_MORE * list.step;
    else if ("reset" in control.dataset) return this.searchFor([]);
    this.search();
  }

  // The words in the box, and then the choice of each filter.
  get searched() {
    return this.controls.map((control) => control.value);
  }

  searchFor(values) {
    this.controls.forEach((control, at) => (control.value = values[at] ?? ""));
    this.search();
    this.finder.dispatchEvent(new Event("input", { bubbles: true })); // the web page keeps what is searched for
  }

  reveal(target) {
    const list = this.lists.find((each) => each.holder === target.parentNode);
    if (list) {
      list.limit = Math.max(list.limit, list.found.findIndex((item) => item.element === target) + 1);
      this.search();
    }
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    target.scrollIntoView();
  }

  // A table is saved with every row that the search finds, on show or not.
  save(control, list) {
    const { name, credit } = this.element.dataset;
    const figure = control.closest("figure");
    const item = list.items.find((each) => each.element === figure);
    if (item) {
      const parts = [figure.dataset.name, item.entry?.label];
      return download(figureFile(figure, [], [credit]), "image/svg+xml", parts, "svg");
    }
    const stem = name.replace(/(\.[a-z]\w{0,4}){1,2}$/i, ""); // without .fa or .fa.gz
    const parts = [stem, list.element.dataset.name ?? control.closest("section").id, this.asked && "found"];
    if (list.table) return download(csvOf(list.table, list.found), "text/csv", parts, "csv");
    const share = `${thousands(list.found.length)} of ${thousands(list.items.length)}`;
    const narrowed = `These are the ${share} rows that match: ${this.asked}.`;
    const file = figureFile(figure, list.found.map((each) => each.element), [this.asked && narrowed, credit]);
    return download(file, "image/svg+xml", parts, "svg");
  }
}

const started = new WeakMap();

function startReport(root) {
  const element = root.querySelector(".report");
  if (element && !started.has(element)) started.set(element, new Report(element));
  return started.get(element);
}
