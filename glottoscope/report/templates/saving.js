// Files that the reader saves.

const MEDIA_TYPES = { csv: "text/csv", tex: "application/x-tex", svg: "image/svg+xml", png: "image/png" };

function save(name, kind, content) {
  const href = URL.createObjectURL(new Blob([content], { type: MEDIA_TYPES[kind] }));
  Object.assign(document.createElement("a"), { href, download: `${name}.${kind}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function onSave(element, handler) {
  for (const button of element.querySelectorAll("[data-save]")) button.onclick = () => handler(button.dataset.save);
}

// As file_name in files.py.
function fileName(id, chosen) {
  const parts = chosen
    .filter(({ value }) => value !== null && value !== "")
    .map(({ name, value }) => (typeof value === "number" ? `${name}-${value}` : name === "chart" ? value.toLowerCase() : value))
    .map((part) => [...part.replace(/[^\p{L}\p{M}\p{N}.]+/gu, "-")].slice(0, 60).join("").replace(/^[-.]+|[-.]+$/g, ""));
  return [id, ...parts].join("_");
}

// A file of the rows at the indices `order`, or of all of them, as Pieces.joined in files.py makes it.
function joined({ start, rows, heights, room, opening, closing }, order = rows.keys()) {
  const text = [start, opening];
  let used = 0;
  for (const at of order) {
    if (used && used + heights[at] > room) {
      text.push(closing, "\n", opening);
      used = 0;
    }
    text.push(rows[at]);
    used += heights[at];
  }
  return [...text, closing].join("");
}

// Text that a spreadsheet would run as a formula gets an apostrophe in front, as in output.py.
function asCsv(columns, rows) {
  const field = (value) =>
    typeof value === "string" ? `"${value.replace(/^(?=[\t\r\n]|\s*[=+\-@＝＋－＠])/, "'").replaceAll('"', '""')}"` : (value ?? "");
  return [columns, ...rows.map(Object.values)].map((row) => `${row.map(field).join(",")}\n`).join("");
}
