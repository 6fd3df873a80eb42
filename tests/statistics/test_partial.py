"""The partial r equals plain least squares; its test and the intervals over languages are calibrated."""

from dataclasses import replace
from functools import cache
from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from glottoscope.statistics.correlation_differences import median_correlations
from glottoscope.statistics.jackknife import correlation_interval, interval, left_out_raw_correlations
from glottoscope.statistics.pairs import Pairs
from glottoscope.statistics.partial import left_out_partial_correlations, partial_statistics
from glottoscope.statistics.permutations import permutations


def simulated(seed, n=16, effect=0.0, scope="matrix", twins=0, holes=0, layers=1, model=0):
    """Languages whose subwords and script go with their grammar, and a model that follows those and `effect`.

    The model also has a place of its own for each language, and finds some languages far from all others.
    """
    draw = np.random.default_rng(seed)
    language = np.sort(np.r_[np.arange(n), np.arange(twins)])
    keys = np.array([f"l{own:04}" + "-Latn" * (own in language[:at]) for at, own in enumerate(language)])
    size = len(keys)
    grammar = draw.normal(size=(n, 3))[language]
    spelling = grammar + draw.normal(size=(size, 3))
    length, script = draw.normal(size=(size, 1)), np.digitize(spelling[:, 0], [0.5, 1.5])
    subwords = cdist(spelling, spelling)
    controls = np.stack([subwords, subwords + cdist(length, length), script[:, None] != script], axis=2)

    draw = np.random.default_rng([seed, model, 1])
    reference, distances, shared = cdist(grammar, grammar), [], draw.normal(size=(size, 3))
    for _ in range(layers):
        own, remoteness = shared + draw.normal(0, 0.5, (size, 3)), draw.normal(0, 0.4, size)
        noise = cdist(own, own) + remoteness[:, None] + remoteness + draw.normal(0, 0.3, (size, size))
        distances.append(controls @ [1, 0.5, 1] + effect * reference + noise)
    for first, second in draw.integers(size, size=(holes, 2)):
        reference[first, second] = reference[second, first] = np.nan
    is_pair = language[:, None] != language
    kept = {"matrix": np.triu(is_pair), "directed": is_pair, "row": is_pair & (np.arange(size) == 0)[:, None]}[scope]
    a, b = np.nonzero(kept)
    distances = np.stack(distances, axis=2)[a, b]
    fixed = 0 if scope == "row" else None
    (pairs,) = Pairs(keys, a, b, reference, distances, controls[a, b], np.arange(layers), fixed=fixed).complete()
    return pairs


def plain_partial_r(x, y, controls):
    design = np.column_stack([np.ones(len(x)), controls])
    return stats.pearsonr(*(own - design @ np.linalg.lstsq(design, own)[0] for own in (x, y))).statistic


def partial_r_and_p(pairs):
    found = partial_statistics(pairs)
    return found["r_partial"], found["p_partial"]


def left_out_correlations(pairs):
    return {"r": left_out_raw_correlations(pairs), "r_partial": left_out_partial_correlations(pairs)}


DESIGNS = {
    "matrix": {},
    "few languages": {"n": 8},
    "directed": {"scope": "directed", "n": 11},
    "row": {"scope": "row"},
    "twins": {"twins": 4},
    "holes": {"holes": 25},
}


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_partial_r_and_each_left_out_r_equal_plain_least_squares(design):
    pairs = simulated(0, effect=0.5, layers=2, **design)
    found, r_partial = left_out_correlations(pairs), partial_r_and_p(pairs)[0]
    names = np.array([key[:5] for key in pairs.languages])
    leaving = sorted(set(names))[pairs.fixed is not None :]
    for row, name in enumerate([None, *leaving]):
        own = pairs.where((names[pairs.a] != name) & (names[pairs.b] != name))
        for layer, y in enumerate(own.distances.T):
            assert found["r"][row, layer] == pytest.approx(stats.pearsonr(own.typology, y).statistic)
            assert found["r_partial"][row, layer] == pytest.approx(plain_partial_r(own.typology, y, own.controls))
    assert r_partial == pytest.approx(found["r_partial"][0])


@pytest.mark.parametrize("scope", ["matrix", "directed"])
def test_from_20_languages_it_is_the_lower_of_the_plain_and_the_flexible_fit(scope):
    pairs = replace(simulated(0, 20, scope=scope, twins=2, holes=9, layers=8), is_directed=scope == "directed")
    products = [first * second for first, second in combinations_with_replacement(pairs.controls.T, 2)]
    sources, targets = np.eye(22)[pairs.a], np.eye(22)[pairs.b]
    languages = [sources, targets] if pairs.is_directed else [sources + targets]
    plain, flexible = (
        [plain_partial_r(pairs.typology, y, terms) for y in pairs.distances.T]
        for terms in (pairs.controls, np.column_stack([pairs.controls, *products, *languages]))
    )
    assert partial_r_and_p(pairs)[0] == pytest.approx(np.minimum(plain, flexible))


def test_languages_that_lie_far_from_all_others_in_both_make_no_link():
    """A rare script is cut into bytes, and often writes a language with unusual sounds."""
    pairs = simulated(0, 100)
    oddness = 3 * np.random.default_rng(1).exponential(size=100)
    both = oddness[:, None] + oddness
    odd = replace(pairs, reference=pairs.reference + both, distances=pairs.distances + both[pairs.a, pairs.b, None])
    assert plain_partial_r(odd.typology, odd.distances[:, 0], odd.controls) > 0.5
    r, p = partial_r_and_p(odd)
    assert abs(r) < 0.05 and p > 0.2


def test_what_a_target_does_with_every_source_makes_no_link_in_a_row():
    """Random trees are near the gold trees that branch their way, whatever language they were induced in."""

    def rows(seed):
        pairs = replace(simulated(seed, scope="directed"), is_directed=True)
        pairs = replace(pairs, distances=pairs.distances + 5 * pairs.reference[0, pairs.b, None])
        return next(own for scope, _, own in pairs.scopes() if scope == "row")

    samples = [rows(seed) for seed in range(100)]
    assert np.mean([plain_partial_r(own.typology, own.distances[:, 0], own.controls) for own in samples]) > 0.7
    assert np.mean([partial_r_and_p(own)[1] < 0.05 for own in samples]) <= 0.08


def test_a_row_is_tested_by_the_plain_jackknife():
    pairs = simulated(0, 25, effect=1, scope="row")
    others = [pairs.where(pairs.b != language) for language in pairs.b]
    r, *left_out = (plain_partial_r(own.typology, own.distances[:, 0], own.controls) for own in [pairs, *others])
    assert partial_r_and_p(pairs)[1] == pytest.approx(stats.t.sf((r - 0.03) / np.sqrt(23 * np.var(left_out)), 23))


def test_constant_and_collinear_controls_are_dropped():
    pairs = simulated(0)
    subwords = pairs.controls[:, :1]
    padded = replace(pairs, controls=np.column_stack([subwords, 3 * subwords + 1, np.full(len(subwords), 0.1)]))
    assert partial_r_and_p(padded)[0] == pytest.approx(plain_partial_r(pairs.typology, pairs.distances[:, 0], subwords))


def test_it_needs_eight_residual_degrees_of_freedom():
    pairs = replace(simulated(0), fixed=0)
    assert np.linalg.matrix_rank(np.column_stack([np.ones(11), pairs.controls[:11]])) == 4
    assert np.isnan(partial_r_and_p(pairs.where(np.arange(11)))).all()
    assert np.isfinite(partial_r_and_p(pairs.where(np.arange(12)))).all()
    without_script = replace(pairs, controls=pairs.controls * [1, 1, 0])
    assert np.isfinite(partial_r_and_p(without_script.where(np.arange(11)))).all()


def test_it_is_undefined_where_the_controls_explain_everything():
    pairs = simulated(0)
    assert np.isnan(partial_r_and_p(replace(pairs, distances=pairs.controls @ [[2], [1], [-1]]))).all()
    by_script = pairs.reference.copy()
    by_script[pairs.a, pairs.b] = pairs.controls[:, 2]
    assert np.isnan(partial_r_and_p(replace(pairs, reference=by_script))).all()


def test_two_scripts_of_a_language_are_permuted_together():
    orders = permutations(7, fixed=6, twins=(0, 0, 1, 2, 2, 3, 4))
    assert {tuple(order) for order in orders[:, :2]} == {(0, 1), (3, 4)}
    assert set(orders[:, 2]) == {2, 5}
    assert set(orders[:, 6]) == {6}


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_a_model_that_follows_only_the_controls_is_rarely_significant(design):
    samples = [simulated(seed, **design) for seed in range(400)]
    assert np.mean([stats.pearsonr(own.typology, own.distances[:, 0]).statistic for own in samples]) > 0.25
    assert 0.005 <= np.mean([partial_r_and_p(own)[1] < 0.05 for own in samples]) <= 0.08


def test_a_planted_effect_is_found():
    assert max(partial_r_and_p(simulated(seed, effect=2))[1][0] for seed in range(20)) < 0.01


@cache
def in_the_population(effect, layers=1):
    found = [median_correlations(simulated(10_000 + seed, 120, effect, layers=layers)) for seed in range(20)]
    return {metric: np.mean([own[metric][0] for own in found]) for metric in found[0]}


@pytest.mark.parametrize("effect", [0, 1])
@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_intervals_cover(design, effect):
    found = [left_out_correlations(simulated(seed, effect=effect, **design)) for seed in range(400)]
    for metric in ("r", "r_partial"):
        low, high = np.transpose([np.ravel(correlation_interval(own[metric])) for own in found])
        true = in_the_population(effect)[metric]
        assert 0.9 <= np.mean((low <= true) & (true <= high)) < 1
        assert np.median(high - low) < 1.5


@pytest.mark.parametrize("metric", ["r", "r_partial"])
def test_intervals_on_a_difference_between_models_cover_and_can_exclude_zero(metric):
    def difference(seed):
        first, second = (simulated(seed, effect=2 * model, layers=5, model=model) for model in (1, 0))
        return median_correlations(first)[metric] - median_correlations(second)[metric]

    true = in_the_population(2, layers=5)[metric] - in_the_population(0, layers=5)[metric]
    low, high = np.transpose([interval(difference(seed)) for seed in range(300)])
    assert np.mean((low <= true) & (true <= high)) >= 0.9
    assert np.mean(low > 0) > 0.5


def test_the_second_direction_of_a_pair_adds_no_degree_of_freedom():
    assert [np.isfinite(partial_r_and_p(simulated(0, n, scope="directed"))[0][0]) for n in (5, 6)] == [False, True]
