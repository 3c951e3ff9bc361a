// Sending the form, and saving the files of a result.
const NO_ANSWER = "dihydro does not answer. Start “dihydro serve” again, on the same port.";
let running; // the AbortController of the run in progress

// The server stops work when its client hangs up.
function stopRun() {
  running?.abort();
  showRunning(undefined);
}

function showRunning(controller) {
  running = controller;
  form.ariaBusy = String(Boolean(running));
  $("running").hidden = !running;
  $("running").firstElementChild.textContent = running ? "Predicting…" : "";
}

async function predict() {
  stopRun();
  clearErrors();
  showRunning(new AbortController());
  const [{ signal }, values] = [running, readValues()];
  const answer = await send(values, signal).catch(() => ({ message: NO_ANSWER, control: "predict" }));
  if (signal.aborted) return;
  showRunning(undefined);
  // Moving the focus, or selecting a character, would cost the next keystrokes of a user who is typing.
  const undisturbed = askTheSame(values, readValues());
  if (!answer.html) return undisturbed ? pointOut(answer) : showError(answer);

  // The edits since the last result move on to the new entry, so Back shows that result with its own form.
  if (entry.result) storeEntry({ ...entry, values: entry.result.values });
  step(readValues(), { id: newId(), title: answer.title, html: answer.html, values });
  if (!undisturbed) return;
  $("result").querySelector("h2")?.focus({ preventScroll: true });
  $("result").scrollIntoView();
}

// Gives { html, title }, or an error to show.
async function send(values, signal) {
  const parts = inUse(values).flatMap(([name, list]) => list.map((value) => ({ name, value })));
  const sizes = parts.map(({ value }) => value.size ?? value.length);
  const placeOf = (name) => (name === "file" ? "sequences" : name);
  if (sizes.reduce((sum, size) => sum + size) > form.dataset.limit) {
    const largest = Math.max(...sizes);
    const { name, value } = parts[sizes.indexOf(largest)];
    const others = largest > form.dataset.limit ? "" : ", with the rest of the input,";
    const message = `${value.name ?? "The pasted text"}${others} is ${form.dataset.overTheLimit}`;
    return { message, control: placeOf(name) };
  }

  const body = new FormData();
  for (const { name, value } of parts) {
    if (!FILE_CONTROLS.includes(name)) {
      body.append(name, value);
      continue;
    }
    const bytes = await bytesOf(value);
    if (!bytes) {
      const cause = onDisk.has(value.id) ? "it was changed or moved after you chose it, or is a folder" : "it was not kept";
      return { message: `${value.name} cannot be read: ${cause}. Choose it again.`, control: placeOf(name) };
    }
    body.append(name, new Blob([bytes]), value.name);
  }
  const answer = await fetch("/", { method: "POST", body, signal, headers: { Accept: "application/json" } });
  if (answer.headers.get("Content-Type") === "application/json") return answer.json();
  return { message: await answer.text(), control: "predict" };
}

// Following the link would leave the page if the server no longer has the file.
async function download(link) {
  const refuse = (message) => showError({ message, control: "downloads" });
  $("downloads-error").replaceChildren();
  try {
    const answer = await fetch(link.href);
    if (!answer.ok) return refuse(await answer.text());
    const href = URL.createObjectURL(await answer.blob());
    Object.assign(document.createElement("a"), { href, download: link.dataset.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000); // the browser has begun to save by then
  } catch {
    refuse(`${link.dataset.name} was not saved: ${NO_ANSWER}`);
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  predict();
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    predict();
  }
});
onClick($("stop"), () => {
  stopRun();
  $("predict").focus();
});
$("result").addEventListener("click", (event) => {
  const link = event.target.closest(".downloads a");
  if (!link) return;
  event.preventDefault();
  download(link);
});

restore();
