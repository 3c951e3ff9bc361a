// Each entry of the browser's history has the form's `values`, and may have a `result` and a `notice`.
// A result is { id, title, values, searched }: its HTML is in the store, `values` are those that it was made
// from, and `searched` is what the user last looked for in it.
// The address holds only the entry's id.
const BLANK_TITLE = document.title;
let entry = { values: readValues() };
let shownResult;
const madeHere = new Set();

// An entry from an earlier visit may be open in another tab too, so changes go to a copy of it.
function save(values = readValues()) {
  const isNew = !madeHere.has(entry.id);
  entry = { ...entry, id: isNew ? newId() : entry.id, values, saved: Date.now() };
  store.put("entries", entry.id, entry);
  if (isNew) history.replaceState(null, "", `/#${entry.id}`);
  madeHere.add(entry.id);
  lastInTab.set(entry.id);
  markResult();
}

// So that typing the bare address again, in the same tab, loses nothing either.
const lastInTab = {
  get: () => orNothing(() => sessionStorage.getItem("entry")),
  set: (id) => orNothing(() => sessionStorage.setItem("entry", id)),
};

function orNothing(useStorage) {
  try {
    return useStorage();
  } catch {
    return undefined;
  }
}

// Change the present entry.
function edit(values) {
  writeValues(values);
  clearErrors();
  entry.notice = undefined;
  save();
}

// Go on to a new entry. Back then undoes the change, which is all that Undo does.
async function step(values, result, notice) {
  if (!location.hash) save();
  entry = { id: newId(), values, result, notice };
  madeHere.add(entry.id);
  history.pushState(null, "", `/#${entry.id}`);
  const shown = show();
  save();
  await shown;
}

async function show() {
  const { values, result, notice } = entry;
  stopRun();
  writeValues(values);
  clearErrors();
  tell(notice, "undo");
  document.title = result ? `${result.title} · dihydro` : BLANK_TITLE;
  markResult();
  const html = result && (await store.get("parts", result.id));
  if (entry.result?.id !== result?.id || shownResult === result?.id) return;
  shownResult = result?.id;
  $("result").innerHTML = html ?? ""; // the server's own, in which the user's text is escaped
  const report = startReport($("result"));
  if (result?.searched) report?.searchFor(result.searched);
}

function tell(notice, undo) {
  $("notice").hidden = !notice;
  $("notice").firstElementChild.textContent = notice ?? "";
  $("notice").lastElementChild.hidden = !undo;
}

function markResult() {
  const stale = Boolean(entry.result) && !askTheSame(entry.values, entry.result.values);
  $("stale").hidden = !stale;
  $("result").classList.toggle("stale", stale);
}

async function restore(id) {
  const address = location.hash;
  const kept = await store.get("entries", id);
  if (location.hash !== address) return; // the user has moved on meanwhile
  entry = kept ? { ...kept, saved: Date.now() } : { values: readValues() };
  if (kept) store.put("entries", id, entry);
  lastInTab.set(id);
  await show();
  if (!kept) tell("This browser no longer has what was here.");
}

const partsOf = ({ values, result }) => [
  result?.id,
  ...[values, result?.values].flatMap((each) => FILE_CONTROLS.flatMap((control) => each?.[control] ?? [])).map(({ id }) => id),
];

// Stands in for the link or the button, which would load another page.
function onClick(element, act) {
  element.addEventListener("click", (event) => {
    event.preventDefault();
    act();
  });
}

onClick($("example"), () => {
  const values = { ...readValues(), sequences: [form.dataset.example], file: [], annotation: [] };
  step(values, undefined, "The example is loaded.");
});
onClick($("clear"), () => {
  step({ ...readValues(), sequences: [""], change: [""], file: [], annotation: [], vcf: [] }, undefined, "Cleared.");
  $("sequences").focus();
});
onClick($("set-aside").querySelector("button"), () => {
  step({ ...readValues(), file: [] }, entry.result, "The files are removed.");
  $("sequences").focus();
});
onClick($("revert"), () => step(entry.result.values, entry.result, "The form is as it was for this result."));
onClick($("notice").querySelector("button"), () => history.back());
onClick($("forget"), async () => {
  await store.clear();
  orNothing(() => sessionStorage.clear());
  location.replace("/");
});

form.addEventListener("input", (event) => {
  if (event.target.type === "file") return;
  explainChoices();
  entry.notice = undefined;
  save();
});
$("result").addEventListener("input", ({ currentTarget }) => {
  const { searched } = startReport(currentTarget);
  if (!entry.result || String(searched) === String(entry.result.searched)) return;
  entry.result = { ...entry.result, searched };
  save();
});
form.addEventListener("keydown", (event) => {
  // The box's own Undo knows nothing of what the page wrote in it.
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey && entry.notice) {
    event.preventDefault();
    history.back();
  }
});
addEventListener("popstate", () => location.hash && restore(location.hash.slice(1)));

document.body.classList.add("has-script");
if (!location.hash && !location.search && lastInTab.get()) history.replaceState(null, "", `/#${lastInTab.get()}`);
(location.hash ? restore(location.hash.slice(1)) : Promise.resolve()).then(() => store.prune(partsOf));
