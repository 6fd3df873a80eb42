// Turns a chart and its rows into a drawing, for the screen, for paper or for a file.
// Names from the warehouse only ever enter a chart as data or as a title, never as part of an expression.

const { layout } = shared;
// What the labels and the legend beside a plot usually take.
const MARGINS = 300;
// More marks than this draw much faster on a canvas.
const MOST_SVG_ROWS = 4000;
const ONLY_ERRORS = 1;

function specOf(chart, rows, { theme, room }) {
  const spec = structuredClone({ ...chart, config: shared.config, datasets: { ...chart.datasets, ...shared.axes, rows } });
  const params = { ...shared.themes[theme], room };
  if (spec.facet) {
    const needed = Math.ceil(new Set(rows.map((row) => row.language)).size / layout.languagesPerColumn);
    params.n_columns = Math.max(1, Math.min(needed, Math.floor(room / layout.minColumn)));
    spec.spec.width = Math.min(layout.maxBars, Math.floor(room / params.n_columns) - layout.labels);
  }
  if (!spec.usermeta?.isFixed) fit(spec, room);
  return { ...spec, params: Object.entries(params).map(([name, value]) => ({ name, value })) };
}

// A plot narrows to its room, with its legend below. A heatmap keeps the size of its cells, and scrolls.
function fit(spec, room) {
  if (room < 600) Object.assign(spec.config.axis, { labelLimit: 120, labelFontSize: 11, labelSeparation: 4 });
  if (typeof spec.width === "number" && spec.width + MARGINS > room) {
    // Set after compiling, since Vega-Lite warns of this autosize beside a height that goes by rows.
    const patch = [{ op: "add", path: "/autosize", value: { type: "fit-x", contains: "padding" } }];
    Object.assign(spec, { width: room, usermeta: { embedOptions: { patch } } });
    spec.config.legend = { ...spec.config.legend, orient: "bottom", direction: "vertical", labelLimit: 200, labelFontSize: 11 };
  }
}

function embed(target, spec, theme) {
  const renderer = spec.datasets.rows.length > MOST_SVG_ROWS ? "canvas" : "svg";
  // Vega would warn of each layer that has no rows, such as the significant points of a line without any.
  return vegaEmbed(target, spec, { mode: "vega-lite", renderer, actions: false, tooltip: { theme }, logLevel: ONLY_ERRORS });
}

// A saved chart is light and full-sized, and its title says what was chosen. export.py makes the same one.
async function picture(kind, chart, rows, title, chosen) {
  const subtitle = [chosen, chart.description, shared.sampleNote].filter(Boolean).map((line) => line.replace(/[\0-\x1f]/g, " "));
  const spec = { ...specOf(chart, rows, { theme: "light", room: layout.room }), title: { text: title, subtitle } };
  const { view: drawing, finalize } = await embed(document.createElement("div"), spec, "light");
  const content =
    kind === "svg" ? await drawing.toSVG() : await drawing.toCanvas(3).then((canvas) => new Promise((done) => canvas.toBlob(done)));
  finalize();
  return content;
}

// Keeps the names of a wide chart's rows in sight while it scrolls, with a copy of that part on top.
function pinLabels(plot, drawing, spec) {
  plot.querySelector(".pinned")?.remove();
  const svg = plot.querySelector("svg");
  if (!svg || spec.usermeta?.isFixed || plot.scrollWidth <= plot.clientWidth + 1) return;
  const [left, top] = drawing.origin().map((edge) => edge + spec.config.padding);
  const pinned = Object.assign(document.createElement("div"), { className: "pinned", ariaHidden: true });
  Object.assign(pinned.style, { width: `${left}px`, height: `${top + drawing.height()}px` });
  pinned.append(svg.cloneNode(true));
  plot.append(pinned);
}
