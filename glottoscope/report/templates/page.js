// Draws each chart when it comes into view, and again when one of its selectors changes.
// Names from the warehouse only ever enter a chart as data or as a title, never as part of an expression.

const shared = JSON.parse(document.getElementById("shared").textContent);
const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;
const SAMPLE_NOTE = "Small model-written sample: not a finding";
const pValue = (p) => (p === null ? "undefined" : p < 0.001 ? "< 0.001" : p.toFixed(3));

// A column's values as a selector lists them.
function choices(name, column, rows) {
  const names = shared.values[name] ?? {};
  const known = Object.keys(names);
  const rank = (value) => (known.includes(value) ? known.indexOf(value) : known.length);
  return distinct(column, rows)
    .map((choice) => ({ ...choice, label: known.includes(choice.value) ? names[choice.value] : String(choice.value) }))
    .sort((a, b) => rank(a.value) - rank(b.value) || naturalOrder(a.label, b.label));
}

function firstChoice(name, offered) {
  if (name === "layer") return offered[Math.floor(offered.length / 2)];
  if (name.endsWith("genus")) return offered.reduce((most, choice) => (choice.count > most.count ? choice : most));
  return offered.find((choice) => name === "language_name" && choice.value === "English") ?? offered[0];
}

function addSelector(element, name, title, onChange) {
  const label = element.querySelector(".selectors").appendChild(document.createElement("label"));
  const select = Object.assign(document.createElement("select"), { name, onchange: onChange });
  label.append(`${title} `, select);
  return select;
}

async function startFigure(element) {
  const figure = JSON.parse(element.querySelector("script").textContent);
  const table = await unpack(figure.table);
  const wanted = new Map(); // what the reader chose, kept while it is on offer
  let drawing = Promise.resolve();
  let embedded;

  const selects = figure.selectors.map((name) =>
    addSelector(element, name, shared.selectors[name], (event) => {
      wanted.set(name, Number(event.target.value));
      update();
    }),
  );
  const shown = addSelector(element, "chart", "Show", update);
  shown.append(...Object.keys(figure.charts).map((name) => new Option(name, name)));
  shown.parentElement.hidden = shown.length < 2;

  function update() {
    let rows = new Uint32Array(figure.table.length).map((_, row) => row);
    const subtitle = [];
    for (const select of selects) {
      const { name } = select;
      const offered = choices(name, table[name], rows);
      const chosen = offered.find(({ code }) => code === wanted.get(name)) ?? firstChoice(name, offered);
      select.replaceChildren(...offered.map(({ label, code }) => new Option(label, code, false, code === chosen.code)));
      select.parentElement.hidden = chosen.value === null;
      if (chosen.value !== null) subtitle.push(`${shared.selectors[name]}: ${chosen.label}`);
      const { codes } = table[name];
      rows = rows.filter((row) => codes[row] === chosen.code);
    }
    const objects = asObjects(table, rows);
    const spec = specOf(figure, shown.value, objects, [...subtitle, ...languageCount(objects)]);
    element.dataset.state = "drawing";
    const mine = (drawing = drawing.then(() => draw(spec)).catch(fail));
    mine.then(() => {
      if (drawing === mine && element.dataset.state === "drawing") element.dataset.state = "drawn";
    });
  }

  async function draw(spec) {
    embedded?.finalize();
    const chart = element.querySelector(".chart");
    // The page would jump if it shrank while the chart is empty.
    chart.parentElement.style.minHeight = `${chart.offsetHeight}px`;
    embedded = await vegaEmbed(chart, spec, {
      mode: "vega-lite",
      renderer: "svg",
      actions: { export: true, source: false, compiled: false, editor: false },
      expressionFunctions: { pValue },
      downloadFileName: element.id,
      scaleFactor: { png: 3, svg: 1 },
    });
    chart.parentElement.style.minHeight = "";
  }

  function fail(error) {
    element.dataset.state = "failed";
    element.querySelector(".chart").textContent = `This chart could not be drawn: ${error}`;
    console.error(error);
  }

  update();
}

// An r means little without its number of languages, so a saved chart keeps that too.
function languageCount(rows) {
  const counts = [...new Set(rows.map((row) => row.n_languages).filter(Boolean))].sort((a, b) => a - b);
  return counts.length ? [`${[...new Set([counts[0], counts.at(-1)])].join(" to ")} languages`] : [];
}

// The title says what was chosen, so that a saved chart explains itself.
function specOf(figure, chart, rows, chosen) {
  const subtitle = [chosen.join("  ·  "), ...("sample" in document.body.dataset ? [SAMPLE_NOTE] : [])];
  return structuredClone({
    ...figure.charts[chart],
    config: shared.config,
    title: { text: figure.title, subtitle },
    datasets: {
      ...figure.charts[chart].datasets,
      ...shared.axes,
      rows: figure.drawsTrees ? treeRows(rows[0], shared.config.font) : rows,
    },
  });
}

for (const element of document.querySelectorAll(".panels")) {
  element.querySelector("select").onchange = (event) =>
    element.querySelectorAll(".panel").forEach((panel, index) => (panel.hidden = index !== event.target.selectedIndex));
}

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      startFigure(target);
    }
  },
  { rootMargin: "300px" },
);
document.querySelectorAll(".figure").forEach((element) => observer.observe(element));
