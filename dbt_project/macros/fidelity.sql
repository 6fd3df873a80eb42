{# Equation 1 of the genus paper, per model, data set and `group`. A null outcome counts in neither term. #}
{% macro fidelity(group=none) -%}
    {%- set with_interval = {
        'language_fidelity': 'is_same_language',
        'genus_fidelity': 'is_same_genus',
        'genus_fidelity_all': 'is_same_genus_unchecked',
        'family_fidelity': 'is_same_family',
        'accuracy': 'is_correct',
    } -%}
    with figures as (
        select
            model,
            dataset,
            {% if group %}{{ group }},{% endif %}
            count(*) as n_prompts,
            {% for figure, outcome in with_interval.items() -%}
                avg(cast({{ outcome }} as integer)) as {{ figure }},
                count({{ outcome }}) as n_{{ figure }},
            {% endfor -%}
            avg(cast(is_english as integer)) as english_share,
            avg(cast(is_unidentified as integer)) as unidentified_share
        from {{ ref('int_outcomes') }}
        group by all
    )

    select
        figures.*,
        {% for figure in with_interval -%}
            intervals.{{ figure }}_low,
            intervals.{{ figure }}_high{{ ',' if not loop.last }}
        {% endfor %}
    from figures
    left join {{ ref('int_fidelity_intervals') }} as intervals
        on
            figures.model = intervals.model
            and figures.dataset = intervals.dataset
            and intervals.level = '{{ group or "model" }}'
            {% if group %}and figures.{{ group }} is not distinct from intervals.member{% endif %}
    order by all
{%- endmacro %}
