// Each entry of the tab's history has an `id` and the form's `values`. It may have a `notice` of what Undo would
// undo, a `result`, and what was `searched` for in that. A result is { id, title, html, values }.
const BLANK_TITLE = document.title;
const NO_INPUT = { sequences: [""], file: [], annotation: [], organism_from: [""] };
let entry;
let shownResult;

const save = () => storeEntry(entry);
const saveTyping = () => storeDraft(entry, save);

// Undo is withdrawn at the first change, since it would replace the newer input.
function noteChange() {
  entry = { ...entry, values: readValues(), notice: undefined };
  showStatus();
}

// Change the present entry.
function edit(values) {
  writeValues(values);
  clearErrors();
  noteChange();
  save();
}

// Go on to a new entry. Back then undoes the change, which is all that Undo does.
function step(values, result, notice) {
  history.pushState(null, "");
  show({ id: newId(), values, result, notice, searched: result === entry.result ? entry.searched : undefined });
  save();
}

function show(next) {
  entry = next;
  const { values, result, searched } = entry;
  stopRun();
  writeValues(values);
  clearErrors();
  showStatus();
  document.title = result ? `${result.title} · dihydro` : BLANK_TITLE;
  if (shownResult === result?.id) return;
  shownResult = result?.id;
  $("result").innerHTML = result?.html ?? ""; // the server's own, in which the user's text is escaped
  const report = startReport($("result"));
  if (searched) report?.searchFor(searched);
}

function showStatus() {
  const { values, result, notice } = entry;
  $("notice").hidden = !notice;
  $("notice").firstElementChild.textContent = notice ?? "";
  const stale = Boolean(result) && !askTheSame(values, result.values);
  $("stale").hidden = !stale;
  $("result").classList.toggle("stale", stale);
}

function restore() {
  show(storedEntry());
  if (history.state) saveTyping();
  else save();
}

// Stands in for the link or the button, which would load another page.
function onClick(element, act) {
  element.addEventListener("click", (event) => {
    event.preventDefault();
    act();
  });
}

onClick($("example"), () => {
  const values = { ...readValues(), ...NO_INPUT, sequences: [form.dataset.example] };
  step(values, undefined, "The example is loaded.");
});
onClick($("clear"), () => {
  step({ ...readValues(), ...NO_INPUT, change: [""], vcf: [] }, undefined, "Cleared.");
  $("sequences").focus();
});
onClick($("set-aside").querySelector("button"), () => {
  step({ ...readValues(), file: [] }, entry.result, "The files are removed.");
  $("sequences").focus();
});
onClick($("revert"), () => step(entry.result.values, entry.result, "The form is as it was for this result."));
onClick($("notice").querySelector("button"), () => history.back());

form.addEventListener("input", (event) => {
  if (event.target.type === "file") return;
  explainChoices();
  noteChange();
  saveTyping();
});
$("result").addEventListener("input", ({ currentTarget }) => {
  entry.searched = startReport(currentTarget).searched;
  saveTyping();
});
form.addEventListener("keydown", (event) => {
  // The box's own Undo knows nothing of what the page wrote in it.
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey && entry.notice) {
    event.preventDefault();
    history.back();
  }
});
addEventListener("popstate", restore);

document.body.classList.add("has-script");
