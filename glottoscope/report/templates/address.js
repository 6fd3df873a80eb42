// The view lives in the address, as in #model=smollm2&word-similarity.layer=12, so that a link or a reload keeps it.
// `at` is the id to scroll to. A plain #id means the same.

const watchers = [];
let view = readAddress();

function readAddress(address = location.hash) {
  const hash = address.slice(1);
  return new URLSearchParams(hash && !hash.includes("=") ? { at: hash } : hash);
}

// An empty value removes its name. A step is one that the Back button undoes.
function changeView(changes, { isStep = false } = {}) {
  for (const [name, value] of Object.entries(changes)) value ? view.set(name, value) : view.delete(name);
  history[isStep ? "pushState" : "replaceState"](null, "", `#${view}`);
  refresh();
}

// The view that a link inside the page leads to. It keeps the rest, but not the choices of a block that it sets up anew.
function follow(link) {
  const wanted = readAddress(link.hash);
  const own = link.hash.includes("=") ? [...view.keys()].filter((name) => name.startsWith(`${wanted.get("at")}.`)) : [];
  changeView(Object.fromEntries([...own.map((name) => [name, ""]), ...wanted]), { isStep: true });
}

// The address of a block as it is now shown.
function addressOf(id) {
  const own = [...view].filter(([name]) => name.startsWith(`${id}.`));
  const chosen = Object.entries(pageChoice).map(([name, value]) => [name, value()]).filter(([, value]) => value);
  return `#${new URLSearchParams([...chosen, ...own, ["at", id]])}`;
}

// Calls `watcher` now, and after each change of the view.
function watch(watcher) {
  watchers.push(watcher);
  watcher();
}

function refresh() {
  watchers.forEach((watcher) => watcher());
}

function scrollToPlace() {
  document.getElementById(view.get("at"))?.scrollIntoView();
}

addEventListener("hashchange", () => {
  view = readAddress();
  refresh();
  scrollToPlace();
});
