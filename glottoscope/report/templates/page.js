// The bar at the top, printing, and the start of it all.

function startBar(bar) {
  const [model, dataset, theme] = ["model", "dataset", "theme"].map((name) => bar.querySelector(`[name=${name}]`));
  model.append(...shared.models.map(([name]) => new Option(modelLabel(name), name)));
  dataset.append(...allDatasets.map((name) => new Option(name, name)));
  dataset.parentElement.hidden = !allDatasets.length;
  // A model that was not asked the chosen data set moves the page to one that it was, and the other way round.
  model.onchange = () => {
    const own = datasetsOf.get(model.value);
    changeView({ model: model.value, dataset: own.includes(dataset.value) ? dataset.value : (own[0] ?? dataset.value) });
  };
  dataset.onchange = () => {
    const asked = shared.models.filter(([, own]) => own.includes(dataset.value)).map(([name]) => name);
    changeView({ model: asked.includes(model.value) ? model.value : asked[0], dataset: dataset.value });
  };
  theme.onchange = () => changeView({ theme: theme.checked ? "dark" : "light" });
  watch(() => {
    [model.value, dataset.value] = [pageChoice.model(), pageChoice.dataset()];
    document.documentElement.dataset.theme = currentTheme();
    theme.checked = currentTheme() === "dark";
  });
}

// A plain link to #id would wipe the rest of the address.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const target = link && document.getElementById(readAddress(link.hash).get("at"));
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  follow(link);
  scrollToPlace();
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
});

// Drawing waits for nothing but promises, which settle before the browser lays out the pages.
for (const name of ["beforeprint", "afterprint"]) {
  addEventListener(name, () => {
    isPrinting = name === "beforeprint";
    refresh();
  });
}
addEventListener("resize", () => {
  screenWidth = innerWidth;
  refresh();
});
darkScheme.onchange = refresh;
history.scrollRestoration = view.has("at") ? "manual" : "auto";

startBar(document.getElementById("bar"));
watch(() => document.querySelectorAll("a.own-link").forEach((link) => (link.href = addressOf(link.closest("figure").id))));
document.querySelectorAll(".table, .panels").forEach(startTable);
document.querySelectorAll("#language-view").forEach(startLanguageView);
await Promise.all(Array.from(document.querySelectorAll(".figure"), startFigure));
scrollToPlace();
document.body.dataset.state = "ready";
