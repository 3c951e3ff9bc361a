// An error stands at the control that it is about. Its fields are those of Problem, in problems.py.
function clearErrors() {
  document.querySelectorAll(".error").forEach((place) => place.replaceChildren());
  form.querySelectorAll("[aria-invalid]").forEach((control) => control.removeAttribute("aria-invalid"));
}

function showError({ message, control, remedy }) {
  const isHidden = !$(`${control}-error`)?.offsetParent;
  const place = $(isHidden ? "predict-error" : `${control}-error`);
  place.textContent = message;
  if (remedy) place.append(" ", pointerTo($(remedy)));
  place.scrollIntoView({ block: "nearest" });
  return place;
}

// Show it, and take the user there.
function pointOut(problem) {
  const { control, line, column } = problem;
  const place = showError(problem);
  const atFault = control === "sequences" && chosen.file.length ? $("files") : $(control);
  atFault.setAttribute("aria-invalid", "true");
  atFault.focus({ preventScroll: true });
  if (line) select(atFault, line, column);
  // The message comes last, since a low window may not hold both.
  [atFault, place].forEach((element) => element.scrollIntoView({ block: "nearest" }));
}

function pointerTo(control) {
  const button = document.createElement("button");
  button.type = "button";
  button.textContent = `Go to “${control.labels[0].textContent.trim()}”`;
  button.addEventListener("click", () => {
    control.focus({ preventScroll: true, focusVisible: true });
    control.labels[0].scrollIntoView({ block: "center" });
  });
  return button;
}

// The reader drops these before it counts columns.
const INVISIBLE = /[\u00ad\u200b-\u200f\u2060\ufeff]/;

// Select one character, or the whole line if no column is known, and scroll the box to it.
function select(box, line, column) {
  const lines = box.value.split("\n", line);
  const text = lines[line - 1] ?? "";
  const lineStart = lines.slice(0, line - 1).reduce((sum, earlier) => sum + earlier.length + 1, 0);
  const [from, to] = column ? characterAt(text, column) : [0, text.length];
  box.setSelectionRange(lineStart + from, lineStart + to);

  const style = getComputedStyle(box);
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = `${style.fontSize} ${style.fontFamily}`;
  box.scrollLeft = ruler.measureText(text.slice(0, from)).width - box.clientWidth / 2;
  box.scrollTop = (line - 2) * parseFloat(style.lineHeight);
}

// The server counts characters, of which an emoji is one; a text box counts it as two.
function characterAt(text, column) {
  let [offset, seen] = [0, 0];
  for (const character of text) {
    if (!INVISIBLE.test(character) && ++seen === column) return [offset, offset + character.length];
    offset += character.length;
  }
  return [0, text.length];
}
