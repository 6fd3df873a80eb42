"""Each steered entry beside its plain entry and its random control, as queries."""

from glottoscope.warehouse.wording import NAMES

STEERED = "(select model from models where json_exists(conditions, '$.steer'))"
# A steered entry is spoken of only with its accuracy and its control, so other sentences keep to these differences.
UNSTEERED = f"(from language_differences where model not in {STEERED} and baseline not in {STEERED})"
TESTED = ("language_fidelity", "accuracy", "faithful_accuracy")
# The plain entry has the same weights and other conditions. The control also has the same layer and strength.
# A random entry that is no other's control counts as an entry itself.
ENTRIES = """(
    with asked as (
        select model, (coalesce(revision, source), is_untrained, seed) as weights,
            json_merge_patch(conditions, '{"steer": null}')::varchar as others,
            json_merge_patch(conditions, '{"steer": null, "seed": null}')::varchar as unseeded,
            conditions ->> '$.steer.toward' as toward, (conditions ->> '$.steer.layer')::integer as layer,
            (conditions ->> '$.steer.strength')::double as strength,
            model in (select baseline from language_differences) as is_baseline
        from models semi join fidelity_by_model using (model)
    ), entries as (
        select own.model as entry, own.toward, own.layer, own.strength,
            arg_min(plain.model, (not plain.is_baseline, plain.model)) as plain, min(control.model) as control
        from asked as own
        left join asked as plain on plain.toward is null and (own.weights, own.others) = (plain.weights, plain.others)
        left join asked as control on control.toward = 'random' and own.toward != 'random'
            and (own.weights, own.unseeded, own.layer, abs(own.strength))
            = (control.weights, control.unseeded, control.layer, abs(control.strength))
        where own.toward is not null group by all
    )
    from entries anti join (select control as entry from entries) using (entry)
)"""
_SCORES = ",\n".join(
    f"            min({column}) filter (metric = '{metric}') as {name.format(metric)}"
    for metric in TESTED
    for column, name in {"value": "{}", "value_low": "{}_low", "value_high": "{}_high", "n": "n_{}"}.items()
)
# Each entry's languages, with a row for each of the three models. English has no direction of its own.
SIDES = f"""(
    with scores as (
        select model, dataset, language, split_part(language, '-', 1) as pooled,
{_SCORES}
        from language_scores group by all
    ), finished as (
        select model, dataset, language as pooled, avg(is_correct::integer) as finished_accuracy,
            count(is_correct) as n_finished_accuracy
        from responses where is_unfinished is not true group by all
    ), sides as (
        select entry, dataset, language, unnest(['plain', 'steered', 'random']) as side,
            unnest([plain, entry, control]) as model
        from {ENTRIES} join scores on entry = scores.model
        where language != 'en' or toward not in ('prompt', 'random')
    )
    select entry, dataset, language, coalesce(name, language) as name, side, model,
        scores.* exclude (model, dataset, language, pooled), n_prompts, echo_share, loop_share,
        unfinished_share, finished_accuracy, n_finished_accuracy
    from sides join scores using (model, dataset, language) left join {NAMES} using (language)
    join (
        select model, dataset, language as pooled, n_prompts, echo_share, loop_share, unfinished_share
        from fidelity_by_language
    ) using (model, dataset, pooled) left join finished using (model, dataset, pooled)
)"""
