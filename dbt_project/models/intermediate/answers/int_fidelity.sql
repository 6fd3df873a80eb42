{{ config(materialized='by_model') }}
-- Equation 1 of the genus paper, for each model, genus and language: a figure is the share of true among its outcomes.
-- A null outcome counts in neither term.
with outcomes as (
    select
        model,
        dataset,
        genus,
        language,
        question_id,
        true as prompts,
        is_same_language as language_fidelity,
        is_same_genus as genus_fidelity,
        is_same_genus_unchecked as genus_fidelity_all,
        is_same_family as family_fidelity,
        is_same_script as script_fidelity,
        is_line_pass as line_pass_rate,
        is_word_pass as word_pass_rate,
        is_correct as accuracy,
        is_correct_of_all as accuracy_all,
        is_faithfully_correct as faithful_accuracy,
        is_truncated as truncated_share,
        is_unfinished as unfinished_share,
        is_cut_off as cut_off_share,
        is_empty as empty_share,
        is_echo as echo_share,
        is_loop as loop_share,
        is_unclear as unclear_share,
        is_english as english_share,
        is_unidentified as unidentified_share
    from {{ ref('int_outcomes') }}
),

-- `unpivot` drops the null outcomes.
counted as (
    unpivot outcomes on columns(* exclude (model, dataset, genus, language, question_id))
    into name figure value outcome
),

counts as (
    select
        model,
        dataset,
        case
            when grouping(language) = 0 then 'language'
            when grouping(genus) = 0 then 'genus'
            else 'model'
        end as level,
        genus,
        language,
        figure,
        count(*) as n,
        count(*) filter (where outcome) as k
    from counted
    group by grouping sets (  -- noqa: PRS
        (model, dataset, figure, question_id),
        (model, dataset, figure, genus, question_id),
        (model, dataset, figure, language, question_id)
    )
),

shares as (
    select
        model,
        dataset,
        level,
        genus,
        language,
        figure,
        cast(sum(n) as bigint) as n_counted,
        sum(k) / n_counted as share,
        {{ effective_count('k', 'n') }} as worth,
        case when level = 'language' then least(worth, n_counted) else worth end as n_effective
    from counts
    group by model, dataset, level, genus, language, figure
),

intervals as (
    select
        *,
        {{ wilson('share', 'n_effective', '-') }} as low,
        {{ wilson('share', 'n_effective', '+') }} as high
    from shares
)

-- Each figure becomes a column.
select
    model,
    dataset,
    level,
    genus,
    language,
    {% for name in [
        'language_fidelity', 'genus_fidelity', 'genus_fidelity_all', 'family_fidelity', 'script_fidelity',
        'line_pass_rate', 'word_pass_rate', 'accuracy', 'accuracy_all', 'faithful_accuracy', 'truncated_share',
    ] -%}
        max(share) filter (where figure = '{{ name }}') as {{ name }},
        coalesce(max(n_counted) filter (where figure = '{{ name }}'), 0) as n_{{ name }},
        max(low) filter (where figure = '{{ name }}') as {{ name }}_low,
        max(high) filter (where figure = '{{ name }}') as {{ name }}_high,
    {% endfor -%}
    {% for name in ['unfinished', 'cut_off', 'empty', 'echo', 'loop', 'unclear', 'english', 'unidentified'] -%}
        max(share) filter (where figure = '{{ name }}_share') as {{ name }}_share,
    {% endfor -%}
    max(n_counted) filter (where figure = 'prompts') as n_prompts
from intervals
group by all
