{{ config(materialized='by_model') }}
-- Every item behind a score. A score is the sum of `part` over the sum of `whole`. A share's whole is 1.
-- A metric that is added here gets its scores, differences and requirements from the models downstream.
with outcomes as (
    {%- for table, metric, outcome in [
        (ref('int_verdicts'), 'accuracy', 'is_correct'),
        (ref('int_outcomes'), 'language_fidelity', 'is_same_language'),
        (ref('int_outcomes'), 'faithful_accuracy', 'is_faithfully_correct'),
    ] %}
        {% if not loop.first %}union all{% endif %}
        select
            model,
            dataset,
            prompt_code,
            question_id,
            '{{ metric }}' as metric,
            {{ outcome }} as outcome
        from {{ table }}
        where {{ outcome }} is not null
    {%- endfor %}
)

select
    outcomes.model,
    outcomes.dataset,
    codes.language,
    outcomes.metric,
    outcomes.prompt_code,
    outcomes.question_id as item_id,
    true as is_share,
    cast(outcomes.outcome as double) as part,
    1 as whole
from outcomes
inner join {{ ref('int_prompt_keys') }} as codes on outcomes.prompt_code = codes.prompt_code

{% for dataset, table in [
    ('sentences', source('raw', 'sentence_losses')),
    ('texts', source('raw', 'text_losses')),
] %}
    union all

    select
        losses.model,
        '{{ dataset }}' as dataset,
        losses.language,
        'bits_per_byte' as metric,
        losses.language as prompt_code,
        losses.item_id,
        false as is_share,
        losses.bits as part,
        losses.n_bytes as whole
    from {{ table }} as losses
    left join {{ ref('int_unknown_shares') }} as shares
        on losses.model = shares.model and losses.language = shares.language and shares.dataset = '{{ dataset }}'
    -- A language with many unknown tokens has no bits per byte.
    where coalesce(shares.unknown_share, 0) <= {{ var('max_unknown_share') }}
{% endfor %}
