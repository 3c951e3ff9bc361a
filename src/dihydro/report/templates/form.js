
// The form works without this. With it the page stays put, so a chosen file is kept for the next run.
const form = document.querySelector("form");
const [box, error, result, predict] = ["#sequences", "#error", "#result", "#predict"].map((id) => document.querySelector(id));

function showError(message, line) {
  error.textContent = message;
  box.ariaInvalid = String(Boolean(message));
  if (!message) return;
  box.focus();
  if (line) {
    const lines = box.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    box.setSelectionRange(start, start + (lines[line - 1] ?? "").length);
    box.scrollTop = (line - 3) * parseFloat(getComputedStyle(box).lineHeight);
  }
}

async function fetchPage(address, options) {
  try {
    const text = await (await fetch(address, options)).text();
    const page = new DOMParser().parseFromString(text, "text/html");
    if (page.querySelector("#result")) return page;
    showError(page.body.textContent.trim());
  } catch {
    showError("dihydro does not answer, or the file cannot be read. Is `dihydro serve` still running?");
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  const body = new FormData(form);
  showError("");
  if (box.value.length + body.get("file").size > Number(form.dataset.limit)) {
    result.replaceChildren();
    return showError(form.dataset.tooLarge);
  }
  [form.ariaBusy, predict.textContent] = ["true", "Predicting…"];
  const page = await fetchPage("/", { method: "POST", body });
  [form.ariaBusy, predict.textContent] = ["false", "Predict"];
  result.replaceChildren(...(page?.querySelector("#result").childNodes ?? []));
  if (!page) return;
  const { textContent, dataset } = page.querySelector("#error");
  showError(textContent, Number(dataset.line));
  makeLists();
  result.querySelector("h2")?.focus({ preventScroll: true });
  result.querySelector("h2")?.scrollIntoView();
});

function fill(text) {
  box.value = text;
  form.elements.file.value = "";
  showError("");
}

document.querySelector("#example").addEventListener("click", async (event) => {
  event.preventDefault();
  const page = await fetchPage(event.target.href);
  if (page) fill(page.querySelector("#sequences").value);
});
document.querySelector("#clear").addEventListener("click", (event) => {
  event.preventDefault();
  fill("");
  box.focus();
});
box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
