// The form's values as plain data: for each control's name, a list of texts or of files.
const controls = [...form.elements].filter((control) => control.name && control.type !== "file");

function readValues() {
  const values = { ...chosen };
  for (const { name, type, checked, value } of controls) {
    values[name] ??= [];
    if (type !== "checkbox" || checked) values[name].push(value);
  }
  return values;
}

function writeValues(values) {
  for (const control of controls) {
    const given = values[control.name] ?? [];
    if (control.type === "checkbox") control.checked = given.includes(control.value);
    else if (given.length && control.value !== given[0]) {
      control.value = given[0];
      control.setSelectionRange?.(0, 0);
      control.scrollTo(0, 0);
    }
  }
  chosen = Object.fromEntries(FILE_CONTROLS.map((control) => [control, values[control]]));
  listFiles();
  explainChoices();
}

function explainChoices() {
  for (const menu of form.querySelectorAll("select")) {
    $(`${menu.id}-help`).lastElementChild.textContent = menu.selectedOptions[0]?.dataset.explained ?? "";
  }
}

// The values that bear on a result: not the text while there are files, nor those of hidden controls.
function inUse(values) {
  const [variants] = values.variants;
  const unused = [
    values.file.length > 0 && "sequences",
    variants !== "change" && "change",
    ...(variants === "vcf" ? [] : ["vcf", "per_sample"]),
    ...(variants === "none" ? [] : ["list", "without", "organism_from", "compare"]),
  ];
  return Object.entries(values).filter(([name]) => !unused.includes(name));
}

function askTheSame(one, other) {
  const [ours, theirs] = [one, other].map((values) =>
    inUse(values).flatMap(([name, list]) => [name, ...list.map((value) => value.id ?? value)]),
  );
  return ours.length === theirs.length && ours.every((value, at) => value === theirs[at]);
}
