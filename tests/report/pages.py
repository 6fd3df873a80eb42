"""What a reader does with the report in a browser."""

CHARTS = """
    differences language-ranking fidelity-by-language fidelity-by-model kinds-by-language fidelity-by-genus answered-in
    answered-in-by-model genus-lifts switch-by-model switch-matrix fact-accuracy fact-consistency score-by-text
    token-costs language-modeling alignment-by-language alignment-by-layer alignment-map atlas-scatter r-lines
    r-by-layer r-by-model r-differences r-by-scope r-by-language probe-against-tree probe-tree-pairs language-tree
    sentence-similarity word-similarity geometry-links profile-correlations outcome-scatter probe-transfer
    tree-distances bracket-f1 tree-example
""".split()  # noqa: SIM905


def drawn(page, name, **choices):
    """The figure, once it shows these choices."""
    page.wait_for_selector("body[data-state=ready]")
    figure = page.locator(f"#{name}")
    figure.evaluate("figure => figure.scrollIntoView()")
    for selector, label in choices.items():
        place = page.locator("#bar") if selector in ("model", "dataset") else figure
        place.locator(f"select[name={selector}]").select_option(label=label)
    # Waiting for a selector would poll ever more slowly.
    page.wait_for_function("id => /drawn|failed/.test(document.getElementById(id).dataset.state)", arg=name)
    assert figure.get_attribute("data-state") == "drawn", figure.inner_text()
    return figure


def marks(figure, kind):
    """The data behind each drawn mark."""
    found = figure.locator(f".chart .role-mark.mark-{kind} > *")
    return found.evaluate_all("marks => marks.map(mark => mark.__data__.datum)")


def saved(page, place, kind):
    """The name and the content of the file."""
    with page.expect_download() as download:
        place.get_by_role("button", name=f"Save {kind}").click()
    return download.value.suggested_filename, download.value.path().read_bytes()
