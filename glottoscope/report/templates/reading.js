// A chart's values without a mouse: one at a time by tap or arrow key, or all together in a table.

const MOST_LISTED = 200;
const languages = new Map(shared.axes.languages.map((language) => [language.id, language]));

// Every mark that has a tooltip, with its box in the drawing.
function readableMarks(mark, left, top) {
  return mark.items.flatMap((item) => {
    if (mark.marktype === "group") return item.items.flatMap((own) => readableMarks(own, left + (item.x ?? 0), top + (item.y ?? 0)));
    if (!item.tooltip || item.bounds.empty()) return [];
    const { x1, y1, x2, y2 } = item.bounds;
    return [{ item, box: { left: left + x1, top: top + y1, width: x2 - x1, height: y2 - y1 } }];
  });
}

// Marks are read by their place in a ranking, then along the layers or a tag, and otherwise like a page.
function readingOrder(a, b) {
  const keys = ({ item: { datum }, box }) => [datum.place ?? 0, datum.layer ?? datum.step ?? datum.tag_value ?? 0, box.top, box.left];
  const others = keys(b);
  return keys(a).map((key, at) => key - others[at]).find(Boolean) ?? 0;
}

function makeReadable(element, drawing, hasValues) {
  const [plot, output] = [element.querySelector(".plot"), element.querySelector("output")];
  const ring = Object.assign(document.createElement("div"), { className: "ring", hidden: true });
  let marks;
  let place = -1;
  const all = () =>
    (marks ??= readableMarks(drawing.scenegraph().root, ...drawing.origin().map((edge) => edge + shared.config.padding)).sort(readingOrder));

  function read(index) {
    if (!all()[index]) return;
    const { item, box } = all()[(place = index)];
    const shown = (value) => (["null", "NaN"].includes(value) ? "undefined" : value);
    output.textContent = Object.entries(item.tooltip).map(([name, value]) => `${name}: ${shown(value)}`).join("  ·  ");
    for (const [side, pixels] of Object.entries(box)) ring.style[side] = `${pixels}px`;
    ring.hidden = false;
    ring.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  output.textContent = hasValues && !all().length ? "These figures are undefined for this choice." : "";
  element.querySelector(".chart").append(ring);
  drawing.addEventListener("click", (_, item) => read(all().findIndex((mark) => mark.item === item)));
  plot.onkeydown = (event) => {
    const moves = { ArrowRight: () => place + 1, ArrowLeft: () => Math.max(0, place - 1), Home: () => 0, End: () => all().length - 1 };
    if (!moves[event.key] || event.altKey || event.metaKey || !all().length) return;
    event.preventDefault();
    read(moves[event.key]());
  };
}

function valueText(column, value) {
  const language = column.includes("language") && languages.get(value);
  return language ? `${language.name} (${value})` : String(value ?? "–");
}

// The rows under Values, as they are searched and sorted. A language is also found by its genus, family and script.
function foundValues(details, rows) {
  const words = details.querySelector("input").value;
  const searched = ([column, value]) => {
    const { group = "", family = "", script = "" } = (column.includes("language") && languages.get(value)) || {};
    return `${valueText(column, value)} ${group} ${family} ${script}`;
  };
  const found = rows.filter((row) => !words || matches(Object.entries(row).map(searched).join(" "), words));
  const { column, sign } = details.dataset;
  if (!column) return found;
  const compare = (a, b) =>
    (a === null) - (b === null) || sign * (typeof a === "number" ? a - b : naturalOrder(valueText(column, a), valueText(column, b)));
  return found.sort((a, b) => compare(a[column], b[column]));
}

function listValues(details, rows) {
  if (!details.open) return;
  const found = foundValues(details, rows);
  const table = details.querySelector("table");
  const header = Object.keys(rows[0]).map((name, at) => {
    const sign = details.dataset.column === name ? Number(details.dataset.sign) : 0;
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: name });
    button.onclick = () => {
      Object.assign(details.dataset, { column: name, sign: -sign || 1 });
      listValues(details, rows);
      table.querySelectorAll("th button")[at].focus();
    };
    const heading = Object.assign(document.createElement("th"), { scope: "col", ariaSort: { 1: "ascending", "-1": "descending" }[sign] ?? null });
    heading.append(button);
    return heading;
  });
  table.replaceChildren();
  table.createTHead().insertRow().append(...header);
  const body = table.createTBody();
  for (const own of found.slice(0, MOST_LISTED)) {
    const row = body.insertRow();
    for (const [column, value] of Object.entries(own)) row.insertCell().textContent = valueText(column, value);
  }
  const [nFound, nRows] = [found.length, rows.length].map((n) => n.toLocaleString("en"));
  const cut = found.length > MOST_LISTED ? ` The first ${MOST_LISTED} are listed, and the file has all ${nFound}.` : "";
  details.querySelector(".hint").textContent = `${nFound} of ${nRows} rows.${cut} Numbers are rounded; the query gives every digit.`;
}

// Whether the text holds every word, case and accents aside.
function matches(text, words) {
  const plain = (own) => own.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return !words || plain(words).split(/\s+/).every((word) => plain(text).includes(word));
}
