with questions as (
    select
        model,
        dataset,
        count(distinct question_id) as n_questions
    from {{ ref('int_outcomes') }}
    group by all
),

cut_offs as (
    select
        model,
        dataset,
        count(*) filter (where cut_off_share > {{ var('max_cut_off_share') }}) as n_languages_cut_off,
        max(cut_off_share) as max_cut_off_share,
        -- Reasoning that was cut off shows even in a file that does not say what met the token limit.
        count(*) filter (
            where greatest(unfinished_share, cut_off_share) > {{ var('max_cut_off_share') }}
        ) as n_languages_unfinished,
        max(greatest(unfinished_share, cut_off_share)) as max_unfinished_share
    from {{ ref('fidelity_by_language') }}
    group by all
),

answers as (
    select
        fidelity.*,
        'answered' as kind,
        questions.n_questions,
        cut_offs.n_languages_cut_off,
        cut_offs.max_cut_off_share,
        cut_offs.n_languages_unfinished,
        cut_offs.max_unfinished_share
    from {{ ref('fidelity_by_model') }} as fidelity
    inner join questions on fidelity.model = questions.model and fidelity.dataset = questions.dataset
    inner join cut_offs on fidelity.model = cut_offs.model and fidelity.dataset = cut_offs.dataset
),

rankings as (
    select
        model,
        dataset,
        'facts' as kind,
        question_id,
        is_correct,
        len(scores) as n_choices
    from {{ source('raw', 'fact_rankings') }}

    union all

    select
        model,
        dataset,
        'ranked' as kind,
        question_id,
        is_correct,
        len(choices) as n_choices
    from {{ source('raw', 'choice_rankings') }}
),

ranked as (
    select
        model,
        dataset,
        kind,
        count(*) as n_prompts,
        count(distinct question_id) as n_questions,
        avg(cast(is_correct as integer)) as accuracy,
        count(*) as n_accuracy,
        {{ exact_mean('1 / n_choices') }} as chance_accuracy
    from rankings
    group by all
),

figures as (
    select * from answers
    union all by name
    select * from ranked
),

switches as (
    select * from {{ ref('switch_scores') }}
    qualify threshold = min(threshold) over ()
)

select
    figures.model,
    figures.dataset,
    figures.kind,
    figures.n_prompts,
    figures.n_questions,
    {% for figure in ['language_fidelity', 'genus_fidelity', 'accuracy', 'faithful_accuracy'] -%}
        figures.{{ figure }},
        figures.n_{{ figure }},
        figures.{{ figure }}_low,
        figures.{{ figure }}_high,
    {% endfor -%}
    figures.chance_accuracy,
    figures.echo_share,
    figures.unclear_share,
    figures.cut_off_share,
    figures.n_languages_cut_off,
    figures.max_cut_off_share,
    figures.truncated_share,
    figures.unfinished_share,
    figures.n_languages_unfinished,
    figures.max_unfinished_share,
    switches.threshold,
    switches.n_languages as n_switch_languages,
    {% for score in ['switch_in', 'switch_out'] -%}
        switches.{{ score }},
        switches.{{ score }}_low,
        switches.{{ score }}_high,
    {% endfor -%}
    switches.genus_lift,
    switches.genus_lift_q
from figures
left join switches on figures.model = switches.model and figures.dataset = switches.dataset
order by figures.model, figures.dataset
