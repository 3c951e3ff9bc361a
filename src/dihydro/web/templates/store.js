// An entry is kept in `history.state`, which belongs to one tab and outlasts a reload. With a genome in it,
// that is too slow to write at each key, so what is typed goes to the tab's `sessionStorage`, as a draft.
function storeEntry(entry) {
  storeDraft(entry);
  // Firefox refuses more than 16 MB, and then the files are left out.
  const store = (room) => history.replaceState({ entry, fileCopies: copiesFor(entry, room) }, "", "/");
  attempt(() => store(form.dataset.limit), () => attempt(() => store(0)));
}

function storeDraft({ id, values, notice = null, searched }, ifRefused) {
  attempt(() => {
    sessionStorage.removeItem(id);
    sessionStorage.setItem(id, JSON.stringify({ values, notice, searched }));
    sessionStorage.setItem("latest", id);
  }, ifRefused);
}

function storedEntry() {
  const read = (key) => attempt(() => sessionStorage.getItem(key)) ?? null;
  if (history.state) {
    const { entry, fileCopies } = history.state;
    fileCopies.forEach((bytes, id) => copies.set(id, bytes));
    return { ...entry, ...JSON.parse(read(entry.id)) };
  }
  // The address was typed anew. The form starts as this tab last had it, unless the example is asked for.
  const latest = location.search ? null : JSON.parse(read(read("latest")));
  return { id: newId(), values: latest?.values ?? readValues() };
}

// The copies of the form's files and then of the result's, as many as fit in `room` bytes.
function copiesFor({ values, result }, room) {
  const files = [values, result?.values].flatMap((each) => FILE_CONTROLS.flatMap((name) => each?.[name] ?? []));
  const kept = new Map();
  for (const { id, size } of files) {
    if (kept.has(id) || size > room) continue;
    kept.set(id, copies.get(id));
    room -= size;
  }
  return kept;
}

// A browser refuses storage that is full or switched off.
function attempt(useStorage, ifRefused) {
  try {
    return useStorage();
  } catch {
    return ifRefused?.();
  }
}

attempt(() => indexedDB.deleteDatabase("dihydro")); // where earlier releases left users' sequences
