// What each selector shows, given the address. choices.py chooses in the same way for the export.

const dataOf = (id) => JSON.parse(document.getElementById(`${id}-data`).textContent);
const shared = JSON.parse(document.getElementById("shared").textContent);
const datasetsOf = new Map(shared.models);
const allDatasets = [...new Set(shared.models.flatMap(([, own]) => own))];
const pageChoice = {
  model: () => (datasetsOf.has(view.get("model")) ? view.get("model") : shared.firstModel),
  dataset: () =>
    allDatasets.includes(view.get("dataset")) ? view.get("dataset") : (datasetsOf.get(pageChoice.model())?.[0] ?? allDatasets[0]),
};

const modelLabel = (name) => (shared.untrained.includes(name) ? `${name} (random weights)` : name);

// Returns a function that takes the [value, label] pairs on offer, and gives the chosen one.
// The model and the data set are the page's. Any other selector gets a menu of its own.
function chooser(element, { name, preferred }) {
  const isOwn = !Object.hasOwn(pageChoice, name);
  const key = `${element.id}.${name}`;
  const select = Object.assign(document.createElement("select"), { name });
  const label = document.createElement("label");
  label.append(`${shared.selectors[name]} `, select);
  select.onchange = () => changeView({ [key]: select.value, at: element.id });
  if (isOwn) element.querySelector(".selectors").append(label);

  return (offered) => {
    const wanted = isOwn ? view.get(key) : pageChoice[name]();
    const [value, text] =
      offered.find(([value]) => String(value) === wanted) ??
      offered.find(([value]) => value !== null && value === preferred) ??
      offered[name === "layer" ? Math.floor(offered.length / 2) : 0];
    select.replaceChildren(...offered.map(([own, text]) => new Option(text, own, false, own === value)));
    label.hidden = value === null || value === "";
    const isStandIn = !isOwn && value !== null && value !== wanted && (name === "model" || offered.length > 1);
    return { name, value, text, lacking: isStandIn ? wanted : null };
  };
}

// Says what a block shows, and when that is not what the page has chosen.
function announce(element, chosen, more = []) {
  const named = chosen.filter(({ name, value }) => value !== null && name !== "chart");
  const line = [...named.map(({ name, text }) => `${shared.selectors[name]}: ${name === "model" ? modelLabel(text) : text}`), ...more].join("  ·  ");
  element.querySelector(".chosen").textContent = line;
  const standIn = chosen.find(({ lacking }) => lacking);
  const note = element.querySelector(".stand-in");
  note.hidden = !standIn;
  note.textContent = standIn ? `There are no results for ${standIn.lacking} here, so this shows ${standIn.text}.` : "";
  return line;
}
