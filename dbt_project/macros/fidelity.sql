{# Equation 1 of the genus paper, per model, data set and `group`. A null outcome counts in neither term. #}
{% macro fidelity(group=none) -%}
    {%- set papers = {
        'language_fidelity': 'is_same_language',
        'genus_fidelity': 'is_same_genus',
        'genus_fidelity_all': 'is_same_genus_unchecked',
        'family_fidelity': 'is_same_family',
        'accuracy': 'is_correct',
    } -%}
    {%- set others = {
        'script_fidelity': 'is_same_script',
        'line_pass_rate': 'is_line_pass',
        'word_pass_rate': 'is_word_pass',
        'accuracy_all': 'is_correct_of_all',
    } -%}
    {%- set kinds = ['empty', 'echo', 'loop', 'unclear', 'cut_off'] -%}
    with figures as (
        select
            model,
            dataset,
            {% if group %}{{ group }},{% endif %}
            count(*) as n_prompts,
            {% for figure, outcome in dict(papers, **others).items() -%}
                avg(cast({{ outcome }} as integer)) as {{ figure }},
                count({{ outcome }}) as n_{{ figure }},
            {% endfor -%}
            {% for kind in kinds -%}
                sum(cast(kind = '{{ kind }}' as integer)) / count(*) as {{ kind }}_share,
            {% endfor -%}
            case when count(kind) > 0 then avg(cast(is_english as integer)) end as english_share,
            sum(cast(is_unidentified as integer)) / count(*) as unidentified_share
        from {{ ref('int_outcomes') }}
        group by all
    )

    select
        figures.model,
        figures.dataset,
        {% if group %}figures.{{ group }},{% endif %}
        figures.n_prompts,
        {% for figure in papers %}figures.{{ figure }}, figures.n_{{ figure }},{% endfor %}
        figures.english_share,
        figures.unidentified_share,
        {% for figure in papers %}intervals.{{ figure }}_low, intervals.{{ figure }}_high,{% endfor %}
        {% for kind in kinds %}figures.{{ kind }}_share,{% endfor %}
        {% for figure in others -%}
            figures.{{ figure }},
            figures.n_{{ figure }},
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
