// A figure follows the address at once, but is drawn only when it is near the screen, or the page is printed.

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
let isPrinting = false;
let screenWidth = innerWidth; // kept here, as reading it makes the browser lay out the page

function currentTheme() {
  const chosen = view.get("theme");
  return isPrinting ? "light" : ["light", "dark"].includes(chosen) ? chosen : darkScheme.matches ? "dark" : "light";
}

const unpacking = new Map();

function rowsOf(id) {
  if (!unpacking.has(id)) unpacking.set(id, unpack(dataOf(`${id}-rows`)));
  return unpacking.get(id);
}

async function startFigure(element) {
  const figure = dataOf(element.id);
  const { length, table } = await rowsOf(figure.rowsOf);
  const choosers = figure.selectors.map((selector) => chooser(element, selector));
  const chooseChart = chooser(element, { name: "chart" });
  const charts = new Map(figure.charts);
  const [plot, values] = [element.querySelector(".plot"), element.querySelector(".values")];
  let shown; // what the selectors give
  let wanted; // the parts of the address that `shown` is from
  let drawn; // the key of the newest drawing
  let isNear = false;
  let queue = Promise.resolve();
  let embedded;

  function select() {
    let rows = new Uint32Array(length).map((_, row) => row);
    const chosen = figure.selectors.map(({ name, choices }, index) => {
      const present = codesByValue(table[name], rows);
      const choice = choosers[index](choices.filter(([value]) => present.has(value)));
      const [{ codes }, code] = [table[name], present.get(choice.value)];
      rows = rows.filter((row) => codes[row] === code);
      return choice;
    });
    const hasValues = ([, { usermeta }]) => rows.some((row) => (usermeta?.needs ?? []).every((name) => table[name].codes[row]));
    const useful = figure.charts.filter(hasValues);
    chosen.push(chooseChart((useful.length ? useful : figure.charts).map(([name]) => [name, name])));
    const chart = charts.get(chosen.at(-1).value);
    const line = announce(element, chosen, languageCount(table.n_languages, rows));
    element.querySelector(".key").textContent = chart.description ?? "";
    const objects = () => asObjects(table, rows);
    const marks = (room) => (figure.drawsTrees ? treeRows(objects()[0], shared.config.font, room) : objects());
    return { chosen, chart, line, objects, marks, key: JSON.stringify(chosen.map(({ value }) => value)) };
  }

  function update() {
    const own = [...view].filter(([name]) => name.startsWith(`${element.id}.`));
    const now = JSON.stringify([pageChoice.model(), pageChoice.dataset(), own]);
    if (now !== wanted) {
      [wanted, shown] = [now, select()];
      if (values.open) listValues(values, shown.objects());
    }
    const theme = currentTheme();
    const key = JSON.stringify([shown.key, theme, isPrinting || screenWidth]);
    if (key === drawn) return;
    // Until it is drawn again, the old chart would stand under the new title.
    element.dataset.state = "waiting";
    drawn = undefined;
    if (!isNear && !isPrinting) return;
    drawn = key;
    const [mine, look] = [shown, { theme, room: isPrinting ? layout.room : plot.clientWidth }];
    queue = queue.then(() => drawn === key && draw(mine, look, key)).catch(fail);
  }

  async function draw({ chart, marks }, look, key) {
    embedded?.finalize();
    // The page would jump if it shrank while the chart is empty.
    plot.style.minHeight = `${plot.offsetHeight}px`;
    plot.querySelector(".pinned")?.remove();
    const spec = specOf(chart, marks(look.room), look);
    embedded = await embed(element.querySelector(".chart"), spec, look.theme);
    plot.style.minHeight = "";
    if (!isPrinting) pinLabels(plot, embedded.view, spec);
    makeReadable(element, embedded.view, !figure.drawsTrees);
    if (drawn === key) element.dataset.state = "drawn";
  }

  function fail(error) {
    element.dataset.state = "failed";
    element.querySelector(".chart").textContent = `This chart could not be drawn: ${error}`;
    console.error(error);
  }

  onSave(element, async (kind) => {
    const { chosen, chart, line, objects, marks } = shown;
    const content =
      kind === "csv" ? asCsv(Object.keys(table), foundValues(values, objects())) : await picture(kind, chart, marks(layout.room), figure.title, line);
    save(fileName(element.id, chosen), kind, content);
  });
  values.ontoggle = values.oninput = () => listValues(values, shown.objects());
  const observer = new IntersectionObserver(
    (entries) => {
      isNear = entries.at(-1).isIntersecting;
      update();
    },
    { rootMargin: "200px" },
  );
  watch(update);
  observer.observe(element);
}

// An r means little without its number of languages, so a saved chart keeps that too.
function languageCount(column, rows) {
  const counts = column ? [...codesByValue(column, rows).keys()].filter(Boolean).sort((a, b) => a - b) : [];
  return counts.length ? [`${[...new Set([counts[0], counts.at(-1)])].join(" to ")} languages`] : [];
}
