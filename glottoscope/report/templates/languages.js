// The view of the language in the address: all models' scores, and the rest for the page's model.
// side_by_side.py and language_views.py wrote and escaped its HTML.

function startLanguageView(article) {
  let packed;
  const unpacked = new Map();
  let shown;
  let opener;

  async function htmlOf(bytes, language) {
    if (!unpacked.has(bytes)) unpacked.set(bytes, new Map(Object.entries(bytes ? await inflateJson(bytes) : {})));
    return unpacked.get(bytes).get(language);
  }

  async function update() {
    const [model, language] = [pageChoice.model(), view.get("language")];
    const key = JSON.stringify([model, language]);
    if (key === shown) return;
    shown = key;
    if (language) packed ??= dataOf(article.id);
    const html = language && (await htmlOf(new Map(packed.byModel).get(model), language));
    const scores = language && (await htmlOf(packed.sideBySide, language));
    if (key !== shown) return;
    article.hidden = !language;
    article.innerHTML = html || '<p></p><div class="side-by-side"></div>';
    if (!html) article.firstChild.textContent = `There are no results for ${languages.get(language)?.name ?? language} in ${model}.`;
    article.querySelector(".side-by-side").innerHTML = scores || "";
    for (const row of article.querySelectorAll("[data-model]")) row.ariaCurrent = row.dataset.model === model ? "true" : null;
    if (language && view.get("at") === article.id) scrollToPlace();
    if (opener?.isWaiting) (language ? article.querySelector("h3") : opener.button)?.focus({ preventScroll: Boolean(language) });
    if (opener) opener.isWaiting = false;
  }

  document.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-language]")) return;
    const { language } = target.dataset;
    opener = { button: article.contains(target) ? opener?.button : target, isWaiting: true };
    shown = undefined;
    changeView({ language, at: language ? article.id : "language-table" }, { isStep: true });
  });
  watch(update);
}
