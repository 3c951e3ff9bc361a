"use strict";
// Searching, sorting, paging and saving in a site report. Text is only ever read or set as text.
document.documentElement.classList.add("js");

const byNumberThenText = new Intl.Collator("en", { numeric: true });

function compareCells(a, b) {
  return a - b || byNumberThenText.compare(a, b);
}

// The words that a search looks in. An item's drawing adds only its name, not its every base.
function wordsOf(item) {
  const parts = item.cells ? [...item.cells] : [item.querySelector("figcaption")];
  const texts = parts.flatMap((part) => {
    const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    const found = [];
    while (walker.nextNode()) if (!walker.currentNode.parentNode.matches("button")) found.push(walker.currentNode.data);
    return found;
  });
  return ` ${item.dataset.name ?? ""} ${texts.join(" ")} `.toLowerCase().replace(/[\s,]+/g, " ");
}

// "20" and "D20" find that position, and not 20a or every score with those digits.
function holds(words, term) {
  return words.includes(/^(d|d?\d+[a-c]?)$/.test(term) ? ` ${term} ` : term);
}

function makeList(section) {
  const holder = section.querySelector(".items");
  if (!holder) return;
  const items = [...holder.children];
  const search = section.querySelector("input[type=search]");
  const status = section.querySelector(".more span");
  const step = Number(section.dataset.step);
  let limit = step;

  function show() {
    const terms = (search?.value ?? "").toLowerCase().split(/[\s,]+/).filter(Boolean);
    let matches = 0;
    for (const item of items) {
      const match = terms.every((term) => holds((item.words ??= wordsOf(item)), term));
      item.hidden = !match || ++matches > limit;
    }
    const counts = [Math.min(matches, limit), matches].map((count) => count.toLocaleString("en"));
    status.textContent = matches ? `Showing ${counts.join(" of ")} ${status.dataset.noun}` : "Nothing matches.";
    status.parentNode.hidden = items.length <= step && !terms.length;
    for (const button of section.querySelectorAll("[data-show]")) button.hidden = matches <= limit;
  }

  function sort(heading) {
    const descending = heading.ariaSort === "ascending";
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
    const cells = new Map(items.map((row) => [row, row.cells[heading.cellIndex].textContent]));
    items.sort((first, second) => {
      const [a, b] = [cells.get(first), cells.get(second)];
      return !a - !b || compareCells(a, b) * (descending ? -1 : 1); // empty cells stay last
    });
    holder.append(...items);
  }

  search?.addEventListener("input", show);
  section.addEventListener("click", ({ target }) => {
    if (target.matches(".sort")) sort(target.parentNode);
    else if (target.dataset.show) limit = target.dataset.show === "all" ? Infinity : limit + 4 * step;
    else return;
    show();
  });
  section.reveal = (item) => {
    if (search) search.value = "";
    limit = Math.max(limit, items.indexOf(item) + 1);
    show();
  };
  show();
}

// A figure's panels, in rows of three and with the key below, as one file.
function saveFigure(figure) {
  const space = "http://www.w3.org/2000/svg";
  const panels = [...figure.querySelectorAll("svg")];
  const rows = [];
  while (panels.length) rows.push(panels.splice(0, 3));
  if ("key" in figure.dataset) rows.push([document.querySelector("#key svg")]);
  const whole = document.createElementNS(space, "svg");
  const paper = whole.appendChild(document.createElementNS(space, "rect"));
  let width = 0;
  let height = 0;
  for (const row of rows) {
    let x = 0;
    for (const panel of row) {
      const copy = whole.appendChild(panel.cloneNode(true));
      for (const link of copy.querySelectorAll("a")) link.removeAttribute("href");
      copy.setAttribute("x", x);
      copy.setAttribute("y", height);
      width = Math.max(width, x + panel.viewBox.baseVal.width);
      x += panel.viewBox.baseVal.width + 30;
    }
    height += Math.max(...row.map((panel) => panel.viewBox.baseVal.height)) + 10;
  }
  for (const [name, value] of Object.entries({ width, height, fill: "#fff" })) paper.setAttribute(name, value);
  for (const [name, value] of Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` })) {
    whole.setAttribute(name, value);
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(whole)], { type: "image/svg+xml" }));
  link.download = `${figure.dataset.name.replace(/[^\w-]+/g, "_")}.svg`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function startReport() {
  makeLists();
}

function makeLists() {
  document.querySelectorAll("section[data-step]").forEach(makeList);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".save")) saveFigure(target.closest("figure"));
  const link = target.closest(".panels a");
  if (link) document.querySelector("#cloverleaves").reveal(document.querySelector(link.getAttribute("href")));
});
makeLists();
