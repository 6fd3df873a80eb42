// Tables: their files, the panel that a selector shows, and searching and sorting.

const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

function startTable(element) {
  const { files, selectors, panels: values } = dataOf(element.id);
  const panels = selectors ? [...element.querySelectorAll(".panel")] : [element];
  const search = element.querySelector("input[type=search]");
  panels.forEach((panel, index) => {
    const places = new Map(Array.from(panel.querySelectorAll("tbody tr"), (row, at) => [row, at]));
    onSave(panel, async (kind) => {
      const shown = search ? Array.from(panel.querySelectorAll("tbody tr:not([hidden])"), (row) => places.get(row)) : undefined;
      save(files[index].name, kind, joined(await inflateJson(files[index][kind]), shown));
    });
  });
  if (!selectors) return;
  const choosers = selectors.map((selector) => chooser(element, selector));
  const arrange = search && makeSearchable(element, search);
  watch(() => {
    let left = values;
    const chosen = selectors.map(({ choices }, at) => {
      const choice = choosers[at](choices.filter(([value]) => left.some((own) => own[at] === value)));
      left = left.filter((own) => own[at] === choice.value);
      return choice;
    });
    const panel = panels[values.indexOf(left[0])];
    for (const own of panels) own.hidden = own !== panel;
    announce(element, chosen, search ? [arrange(panel)] : []);
  });
}

// Returns a function that sorts and filters a panel as the address says, and tells how many rows are left.
function makeSearchable(element, search) {
  const [searchKey, sortKey] = ["search", "sort"].map((name) => `${element.id}.${name}`);
  const unsorted = new Map([...element.querySelectorAll("tbody")].map((body) => [body, [...body.rows]]));
  const arranged = new Map();
  search.oninput = () => changeView({ [searchKey]: search.value });
  for (const button of element.querySelectorAll("th button")) {
    const name = button.textContent;
    button.onclick = () => changeView({ [sortKey]: view.get(sortKey) === name ? `-${name}` : name, at: element.id });
  }
  // 200 languages are one stop for the Tab key.
  element.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !event.target.matches("td button")) return;
    event.preventDefault();
    const buttons = [...event.target.closest("tbody").querySelectorAll("tr:not([hidden]) button")];
    const next = buttons[buttons.indexOf(event.target) + step];
    for (const button of next ? buttons : []) button.tabIndex = button === next ? 0 : -1;
    next?.focus();
  });

  return (panel) => {
    const body = panel.querySelector("tbody");
    const [words, sort] = [view.get(searchKey) ?? "", view.get(sortKey) ?? ""];
    if (search.value !== words) search.value = words;
    if (arranged.get(body) !== JSON.stringify([words, sort])) {
      arranged.set(body, JSON.stringify([words, sort]));
      const rows = sorted(unsorted.get(body), [...panel.querySelectorAll("th")], sort);
      const labels = (row) => [...row.querySelectorAll("td:not(.number) > *")].map((part) => part.textContent).join(" ");
      for (const row of rows) row.hidden = !matches(labels(row), words);
      const first = rows.find((row) => !row.hidden);
      for (const row of rows) row.querySelector("button").tabIndex = row === first ? 0 : -1;
      body.append(...rows);
    }
    return `${body.querySelectorAll("tr:not([hidden])").length} of ${body.rows.length} languages`;
  };
}

// `sort` is a heading, with a minus in front for the highest first. Undefined figures come last either way.
function sorted(rows, headings, sort) {
  const sign = sort.startsWith("-") ? -1 : 1;
  const at = headings.findIndex((heading) => heading.textContent === sort.replace(/^-/, ""));
  headings.forEach((heading, index) => (heading.ariaSort = index !== at ? null : sign > 0 ? "ascending" : "descending"));
  if (at < 0) return rows;
  const isUndefined = (cell) => Number(cell.querySelector(".undefined") !== null);
  const compare = (a, b) =>
    isUndefined(a) - isUndefined(b) ||
    sign * ("value" in a.dataset ? a.dataset.value - b.dataset.value : naturalOrder(a.textContent, b.textContent));
  return [...rows].sort((a, b) => compare(a.cells[at], b.cells[at]));
}
