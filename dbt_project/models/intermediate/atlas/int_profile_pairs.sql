-- Each figure of the profile beside each outcome, language by language. English is the yardstick, and is left out.
with outcomes as (
    select
        model,
        dataset,
        language,
        unnest(['accuracy', 'language_fidelity', 'genus_fidelity']) as outcome,
        unnest([
            {{ share('n_correct', 'n_accuracy') }},
            {{ share('n_same_language', 'n_language_fidelity') }},
            {{ share('n_same_genus', 'n_genus_fidelity') }}
        ]) as y
    from {{ ref('int_language_outcomes') }}
),

figures as (
    select
        model,
        language,
        coalesce(genus = 'Germanic', false) as is_like_english,
        coalesce(genus, {{ base_language('language') }}) as cluster,
        amount,
        unnest([
            'amount', 'premium', 'information_parity', 'mexa_max', 'is_latin_script',
            'syntax_distance', 'genealogy_distance'
        ]) as figure,
        unnest([
            amount, premium, information_parity, mexa_max, cast(script = 'Latn' as integer),
            syntax_distance, genealogy_distance
        ]) as x
    from {{ ref('language_profile') }}
    where {{ base_language('language') }} != 'en'
)

select
    outcomes.*,
    figures.figure,
    figures.cluster,
    figures.x,
    figures.amount
from outcomes
inner join figures on outcomes.model = figures.model and outcomes.language = figures.language
where
    outcomes.y is not null and figures.x is not null
    -- A model that knows only English would be faithful to that genus, and the more so the nearer to English.
    and not (outcomes.outcome = 'genus_fidelity' and figures.is_like_english)
