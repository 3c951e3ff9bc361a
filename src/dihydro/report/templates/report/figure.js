// A figure as one SVG file that stands alone. It uses attributes only, which every drawing program reads.
// A block is { node, width, height }, drawn from its top left corner.

const FONT = "Helvetica,Arial,sans-serif";
const [INK, MUTED] = ["{{ svg.INK }}", "{{ svg.MUTED }}"];
const BLANK = ["rgba(0, 0, 0, 0)", "rgb(255, 255, 255)"]; // backgrounds that need no box
const [MARGIN, LINE, ROW, PADDING] = [12, 16, 19, 5];
const LEAST_CELL = 34;
const LEAST_WIDTH = 430; // room for a legend
const [ROWS_IN_PANEL, MOST_PANELS] = [70, 3]; // a longer table is set in columns, to fit a page

function svgNode(name, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

// Generous, since the file may be opened where the font is wider.
function widthOf(text, size = 11, bold = false) {
  const pen = (widthOf.pen ??= document.createElement("canvas").getContext("2d"));
  pen.font = `${bold ? "bold " : ""}${size}px ${FONT}`;
  return Math.ceil(1.2 * pen.measureText(text).width);
}

function joined(blocks, across, gap) {
  const whole = { node: svgNode("g", {}), width: 0, height: 0 };
  for (const [at, { node, width, height }] of blocks.entries()) {
    const offset = (across ? whole.width : whole.height) + (at ? gap : 0);
    const [x, y] = across ? [offset, 0] : [0, offset];
    whole.node.append(svgNode("g", { transform: `translate(${x} ${y})` }, node));
    [whole.width, whole.height] = [Math.max(whole.width, x + width), Math.max(whole.height, y + height)];
  }
  return whole;
}

// Blocks from left to right, on as many lines as they need.
function flowed(blocks, width, gap) {
  const lines = [];
  let used = Infinity;
  for (const block of blocks) {
    if (used + block.width > width) {
      lines.push([]);
      used = 0;
    }
    lines.at(-1).push(block);
    used += block.width + gap;
  }
  return joined(lines.map((line) => joined(line, true, gap)), false, 2);
}

function paragraph(text, width, size = 11, bold = false) {
  const lines = [];
  for (const word of text.trim().split(/\s+/)) {
    if (lines.length && widthOf(`${lines.at(-1)} ${word}`, size, bold) <= width) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  const style = { y: size + 2, "font-size": size, "font-weight": bold ? 700 : 400, fill: bold ? INK : MUTED };
  const block = (line) => ({ node: svgNode("text", style, line), width: widthOf(line, size, bold), height: LINE });
  return joined(lines.map(block), false, 0);
}

function drawing(svg) {
  const inherited = ["font-size", "text-anchor", "fill"].map((name) => [name, svg.getAttribute(name)]);
  const { width, height } = svg.viewBox.baseVal;
  return { node: svgNode("g", Object.fromEntries(inherited), ...svg.cloneNode(true).childNodes), width, height };
}

// A cell of a table or of a legend, in the colours that the page gives it.
function cellOf(element) {
  const style = getComputedStyle(element);
  const [text, bold] = [element.textContent.trim(), style.fontWeight >= 600];
  const paper = BLANK.includes(style.backgroundColor) ? "" : style.backgroundColor;
  const width = widthOf(text, 11, bold) + 2 * PADDING;
  return { text, bold, paper, ink: style.color, left: style.textAlign === "left", span: element.colSpan ?? 1, width };
}

function drawCell({ text, bold, paper, ink, left }, x, end) {
  const width = end - x;
  const box = paper && svgNode("rect", { x: x + 1, y: 1, width: width - 2, height: ROW - 2, fill: paper });
  const place = left ? { x: x + PADDING } : { x: x + width / 2, "text-anchor": "middle" };
  const words = text && svgNode("text", { ...place, y: 13, fill: ink, ...(bold && { "font-weight": 700 }) }, text);
  return [box, words].filter(Boolean);
}

// Gives each cell its first column, and returns where each column starts.
function columnEdges(rows) {
  const widths = [];
  for (const row of rows) {
    let column = 0;
    for (const cell of row) [cell.column, column] = [column, column + cell.span];
  }
  // A heading over several columns widens them evenly, once their own cells have had their say.
  for (const { column, span, width } of rows.flat().sort((a, b) => a.span - b.span)) {
    const spanned = Array.from({ length: span }, (_, at) => widths[column + at] ?? 0);
    const lacking = Math.max(width - spanned.reduce((a, b) => a + b), 0);
    spanned.forEach((had, at) => (widths[column + at] = had + Math.ceil(lacking / span)));
  }
  return widths.reduce((edges, width) => [...edges, edges.at(-1) + width], [0]);
}

function tableBlock(table, shown) {
  const [head, body] = [[...table.tHead.rows], shown].map((rows) => rows.map((row) => [...row.cells].map(cellOf)));
  // The positions are equally wide. The last row of headings has a cell for each column, as the body has.
  const positions = [...table.querySelectorAll(".position")].map((heading) => heading.cellIndex);
  const widest = body.reduce((most, row) => Math.max(most, ...positions.map((at) => row[at].width)), LEAST_CELL);
  for (const at of positions) head.at(-1)[at].width = widest;
  const edges = columnEdges([...head, ...body]);
  const width = edges.at(-1);
  const drawRow = (row) => {
    const nodes = row.flatMap((cell) => drawCell(cell, edges[cell.column], edges[cell.column + cell.span]));
    return { node: svgNode("g", {}, ...nodes), width, height: ROW };
  };
  const size = Math.ceil(body.length / Math.min(Math.ceil(body.length / ROWS_IN_PANEL), MOST_PANELS));
  const panels = [];
  while (body.length) {
    const rule = { node: svgNode("path", { d: `M0 .5H${width}`, stroke: INK }), width, height: 2 };
    panels.push(joined([...head.map(drawRow), rule, ...body.splice(0, size).map(drawRow)], false, 0));
  }
  return joined(panels, true, 30);
}

function legendEntry(entry) {
  const sample = cellOf(entry.firstElementChild);
  const box = { node: svgNode("g", {}, ...drawCell(sample, 0, sample.width)), width: sample.width, height: ROW };
  return joined([box, paragraph(entry.lastChild.textContent, Infinity)], true, 3);
}

// `rows` are those of its table to draw, if it has one, and `remarks` are lines to end with.
function figureFile(figure, rows, remarks) {
  const table = figure.querySelector("table");
  const main = table ? tableBlock(table, rows) : joined([...figure.querySelectorAll("svg")].map(drawing), true, 20);
  const width = Math.max(main.width, LEAST_WIDTH);
  const section = figure.closest("section");
  const key = section.querySelector(".key svg");
  const entries = [...figure.querySelectorAll(".legend li")].map(legendEntry);
  const said = [...figure.querySelectorAll(".said"), ...section.querySelectorAll(".said.shared")];
  const blocks = [
    figure.dataset.title && paragraph(figure.dataset.title, width, 13, true),
    main,
    key && drawing(key),
    entries.length && flowed(entries, width, 8),
    paragraph([...said.map((each) => each.textContent), ...remarks].join(" "), width),
  ];
  const whole = joined(blocks.filter(Boolean), false, 8);
  const size = { width: whole.width + 2 * MARGIN, height: whole.height + 2 * MARGIN };
  whole.node.setAttribute("transform", `translate(${MARGIN} ${MARGIN})`);
  const attributes = { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": FONT, "font-size": 11 };
  const paper = svgNode("rect", { ...size, fill: "#fff" });
  return new XMLSerializer().serializeToString(svgNode("svg", attributes, paper, whole.node));
}
