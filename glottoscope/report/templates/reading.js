// A chart's values without a mouse: one at a time by tap or arrow key, or all together in a table.

const MOST_LISTED = 200;
const languageNames = new Map(shared.axes.languages.map(({ id, name }) => [id, name]));

// Every mark that has a tooltip, with its box in the drawing.
function readableMarks(mark, left, top) {
  return mark.items.flatMap((item) => {
    if (mark.marktype === "group") return item.items.flatMap((own) => readableMarks(own, left + (item.x ?? 0), top + (item.y ?? 0)));
    if (!item.tooltip || item.bounds.empty()) return [];
    const { x1, y1, x2, y2 } = item.bounds;
    return [{ item, box: { left: left + x1, top: top + y1, width: x2 - x1, height: y2 - y1 } }];
  });
}

function makeReadable(element, drawing, hasValues) {
  const [plot, output] = [element.querySelector(".plot"), element.querySelector("output")];
  const ring = Object.assign(document.createElement("div"), { className: "ring", hidden: true });
  let marks;
  let place = -1;
  const all = () =>
    (marks ??= readableMarks(drawing.scenegraph().root, ...drawing.origin().map((edge) => edge + shared.config.padding)).sort(
      (a, b) => (a.item.datum.layer ?? 0) - (b.item.datum.layer ?? 0),
    ));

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

function listValues(details, rows) {
  if (!details.open) return;
  const text = (column, value) => {
    const name = column.includes("language") && languageNames.get(value);
    return name ? `${name} (${value})` : String(value ?? "–");
  };
  const words = details.querySelector("input").value;
  const found = rows
    .map((row) => Object.entries(row).map(([column, value]) => text(column, value)))
    .filter((cells) => matches(cells.join(" "), words));
  const table = details.querySelector("table");
  table.replaceChildren();
  const header = Object.keys(rows[0]).map((name) => Object.assign(document.createElement("th"), { textContent: name, scope: "col" }));
  table.createTHead().insertRow().append(...header);
  const body = table.createTBody();
  for (const cells of found.slice(0, MOST_LISTED)) {
    const row = body.insertRow();
    for (const cell of cells) row.insertCell().textContent = cell;
  }
  details.querySelector(".hint").textContent =
    `${Math.min(found.length, MOST_LISTED)} of ${rows.length.toLocaleString("en")} rows. Numbers are rounded; the query gives every digit.`;
}

// Whether the text holds every word, case and accents aside.
function matches(text, words) {
  const plain = (own) => own.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return !words || plain(words).split(/\s+/).every((word) => plain(text).includes(word));
}
