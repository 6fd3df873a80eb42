// The view of the language in the address, for the page's model. language_views.py wrote and escaped its HTML.

function startLanguageView(article) {
  let packed;
  const unpacked = new Map();
  let shown;
  let opener;

  async function viewsOf(model) {
    packed ??= new Map(dataOf(article.id));
    if (!unpacked.has(model)) {
      const text = packed.has(model) ? new TextDecoder().decode(await inflate(packed.get(model))) : "{}";
      unpacked.set(model, new Map(Object.entries(JSON.parse(text))));
    }
    return unpacked.get(model);
  }

  async function update() {
    const [model, language] = [pageChoice.model(), view.get("language")];
    const key = JSON.stringify([model, language]);
    if (key === shown) return;
    shown = key;
    const html = language && (await viewsOf(model)).get(language);
    if (key !== shown) return;
    article.hidden = !language;
    if (html) article.innerHTML = html;
    else article.textContent = `There are no results for ${languageNames.get(language) ?? language} in ${model}.`;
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
