// What the browser keeps between visits: history entries, and the large parts that they name (files and
// results). Where it allows no storage, they last until the page is left.
const KEPT_DAYS = 7;
const KEPT_ENTRIES = 100; // twice what a tab's Back button reaches

const store = (() => {
  const memory = { entries: new Map(), parts: new Map() };
  const finished = (request) =>
    new Promise((resolve) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => resolve(undefined);
    });

  const opened = (async () => {
    const request = indexedDB.open("dihydro");
    request.onupgradeneeded = () => Object.keys(memory).forEach((shelf) => request.result.createObjectStore(shelf));
    return finished(request);
  })();

  async function ask(shelf, mode, makeRequest) {
    try {
      const transaction = (await opened).transaction(shelf, mode);
      const request = makeRequest(transaction.objectStore(shelf));
      transaction.commit(); // at once, so that a reload cannot overtake it
      return await finished(request);
    } catch {
      return undefined;
    }
  }

  const get = async (shelf, id) => memory[shelf].get(id) ?? ask(shelf, "readonly", (kept) => kept.get(id));
  const remove = (shelf, id) => ask(shelf, "readwrite", (kept) => kept.delete(id));

  function put(shelf, id, value) {
    memory[shelf].set(id, value);
    return ask(shelf, "readwrite", (kept) => kept.put(value, id));
  }

  // Drop old entries, and then the parts that no entry names.
  async function prune(partsOf) {
    const parts = (await ask("parts", "readonly", (kept) => kept.getAllKeys())) ?? [];
    const entries = (await ask("entries", "readonly", (kept) => kept.getAll())) ?? [];
    entries.sort((a, b) => b.saved - a.saved);
    const oldest = Date.now() - KEPT_DAYS * 24 * 60 * 60 * 1000;
    const recent = entries.filter((entry) => entry.saved > oldest).slice(0, KEPT_ENTRIES);
    entries.slice(recent.length).forEach((entry) => remove("entries", entry.id));
    const named = new Set(recent.flatMap(partsOf));
    parts.filter((id) => !named.has(id) && !memory.parts.has(id)).forEach((id) => remove("parts", id));
  }

  function clear() {
    Object.values(memory).forEach((shelf) => shelf.clear());
    return Promise.all(Object.keys(memory).map((shelf) => ask(shelf, "readwrite", (kept) => kept.clear())));
  }

  return { get, put, prune, clear };
})();

const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
