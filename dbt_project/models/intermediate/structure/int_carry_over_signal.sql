{{ config(materialized='by_model') }}
-- The carry-over of right answers, as one more signal. It is apart from int_signals since it depends on a threshold.
-- Answers need no tokenizer, so the 4-grams of their prompts stand in for subwords. Data sets count by their trials.
select
    model,
    'carry_over' as signal,
    cast(null as integer) as layer,
    language_a,
    language_b,
    false as is_directed,
    cast(0 as double) as positions,
    {%- set figures = {
        'distance': '-excess', 'subwords': '1 - coalesce(prompt_overlap, 0)', 'script': '1 - same_script'
    } %}
    {%- for name, value in figures.items() %}
        round(sum(n_trials * ({{ value }}) order by dataset) / sum(n_trials order by dataset), 9)
            as {{ name }}{% if not loop.last %},{% endif %}
    {%- endfor %}
from {{ ref('carry_over') }}
where language_a < language_b
group by model, language_a, language_b
