// The files chosen for each control. A file is { id, name, size }.
const $ = (id) => document.getElementById(id);
const form = $("job");
const FILE_CONTROLS = ["file", "annotation", "vcf"];

let chosen = { file: [], annotation: [], vcf: [] };
const onDisk = new Map(); // each File, by id, until the page is reloaded
const copies = new Map(); // the bytes of each file as it was when chosen, by id

const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

async function addFiles(control, files) {
  const added = files.map((file) => ({ id: newId(), name: file.name, size: file.size }));
  added.forEach(({ id }, at) => onDisk.set(id, files[at]));
  const stays = (old) => control === "file" && !added.some(({ name }) => name === old.name);
  const replaced = control === "file" && chosen.file.find((old) => !stays(old));
  const list = [...chosen[control].filter(stays), ...(control === "file" ? added : added.slice(0, 1))];
  const values = { ...readValues(), [control]: list };
  if (replaced) step(values, entry.result, `The new ${replaced.name} replaced the old. To have both, rename one.`);
  else edit(values);
  for (const file of added.filter(({ size }) => size <= form.dataset.limit)) copies.set(file.id, await bytesOf(file));
  save();
}

// Gives undefined if the file cannot be read, as when it was changed after it was chosen.
const bytesOf = ({ id }) => (onDisk.has(id) ? onDisk.get(id).arrayBuffer().catch(() => undefined) : copies.get(id));

function listFiles() {
  for (const control of FILE_CONTROLS) {
    $(`${control}-list`).replaceChildren(...chosen[control].map((file) => fileRow(control, file)));
  }
  form.classList.toggle("has-files", chosen.file.length > 0);
  $("set-aside").hidden = !$("sequences").value.trim();
}

function fileRow(control, file) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const size = file.size < 1e6 ? `${Math.ceil(file.size / 1e3)} kB` : `${(file.size / 1e6).toFixed(1)} MB`;
  const remove = make("button", { type: "button", textContent: "Remove", ariaLabel: `Remove ${file.name}` });
  remove.addEventListener("click", () => {
    edit({ ...readValues(), [control]: chosen[control].filter(({ id }) => id !== file.id) });
    $(control).focus();
  });
  const row = make("li");
  const afterReload = copies.get(file.id) ? "as it was when chosen" : "not kept: choose it again";
  const about = onDisk.has(file.id) ? size : `${size}, ${afterReload}`;
  row.append(make("bdi", { textContent: file.name }), make("small", { textContent: about }), remove);
  return row;
}

for (const control of FILE_CONTROLS) {
  $(control).addEventListener("change", () => {
    const files = [...$(control).files];
    $(control).value = ""; // so that the same file can be chosen again
    if (files.length) addFiles(control, files);
  });
  form.querySelector(`[data-for=${control}]`).addEventListener("click", () => $(control).click());
}

// A file dropped anywhere else joins the sequences, since the browser would leave the page to show it.
function markDrop(event) {
  if (!event.dataTransfer.types.includes("Files")) return undefined;
  event.preventDefault();
  const place = event.target.closest?.("[data-drop]") ?? form.querySelector("[data-drop=file]");
  for (const each of form.querySelectorAll("[data-drop]")) {
    each.classList.toggle("dropping", each === place && event.type === "dragover");
  }
  return place.dataset.drop;
}

addEventListener("dragover", markDrop);
addEventListener("dragleave", markDrop);
addEventListener("drop", (event) => {
  const control = markDrop(event);
  if (control && event.dataTransfer.files.length) addFiles(control, [...event.dataTransfer.files]);
});
