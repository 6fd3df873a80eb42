{{ config(materialized='by_model') }}
-- Each behaviour of a pair of languages, beside their centred sentence distance at each layer.
{%- set figures = ['value', 'distance', 'subwords', 'positions', 'script'] %}
with distances as (
    select * from {{ ref('int_signals') }}
    where signal = 'sentence_centered'
),

counted as (
    select
        responses.model,
        responses.response_language,
        responses.is_switch,
        codes.language
    from {{ ref('responses') }} as responses
    inner join {{ ref('int_prompt_keys') }} as codes on responses.prompt_code = codes.prompt_code
    where responses.is_same_language is not null and responses.model in (select distances.model from distances)
),

asked as (
    select
        model,
        language,
        count(*) as n_counted
    from counted
    group by all
),

switches as (
    select
        model,
        language,
        response_language,
        count(*) as n_switched
    from counted
    where is_switch
    group by all
),

-- Those that the identifier is known to recognise. In any other, finding no answer is no share of 0.
targets as (
    select distinct
        model,
        unnest([{{ base_language('language') }}, 'en']) as language
    from asked
),

behaviours as (
    select
        model,
        'rankc' as behaviour,
        language_a,
        language_b,
        rankc as value
    from {{ ref('fact_consistency') }}
    where language_a < language_b

    union all

    select
        model,
        'carry_over' as behaviour,
        language_a,
        language_b,
        sum(excess order by dataset) / nullif(sum(n_trials), 0) as value
    from {{ ref('int_pair_excess') }}
    group by all

    union all

    select
        asked.model,
        'drift' as behaviour,
        asked.language as language_a,
        targets.language as language_b,
        coalesce(switches.n_switched, 0) / asked.n_counted as value
    from asked
    inner join targets on asked.model = targets.model and asked.language != targets.language
    left join switches
        on
            asked.model = switches.model
            and asked.language = switches.language
            and targets.language = switches.response_language
),

pairs as (
    select
        behaviours.*,
        distances.layer,
        distances.distance,
        distances.subwords,
        distances.positions,
        distances.script
    from behaviours
    inner join distances
        on
            behaviours.model = distances.model
            and least(behaviours.language_a, behaviours.language_b) = distances.language_a
            and greatest(behaviours.language_a, behaviours.language_b) = distances.language_b
    where
        behaviours.value is not null and distances.distance is not null
        and {{ base_language('behaviours.language_a') }} != {{ base_language('behaviours.language_b') }}
),

-- Most drift goes to English, wherever that lies. So each figure of a pair is taken less the mean for its target.
means as (
    select
        model,
        behaviour,
        layer,
        language_b,
        {%- for name in figures %}
            {{ exact_mean(name) }} as {{ name }}{% if not loop.last %},{% endif %}
        {%- endfor %}
    from pairs
    where behaviour = 'drift'
    group by all
)

select
    pairs.model,
    pairs.behaviour,
    pairs.language_a,
    pairs.language_b,
    pairs.layer,
    {%- for name in figures %}
        coalesce(round(pairs.{{ name }} - means.{{ name }}, 12), pairs.{{ name }})
            as {{ name }}{% if not loop.last %},{% endif %}
    {%- endfor %}
from pairs
left join means
    on
        pairs.model = means.model
        and pairs.behaviour = means.behaviour
        and pairs.layer = means.layer
        and pairs.language_b = means.language_b
