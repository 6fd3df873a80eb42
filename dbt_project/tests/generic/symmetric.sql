{# Each pair of languages is there in both orders, with the same `value`. #}
{% test symmetric(model, value, within) %}
    {%- set group = within | join(', ') %}
    -- In a symmetric group, the rows' hashes add up to the same sum in both orders. Only the others are searched.
    with suspects as (
        select {{ group }}
        from {{ model }}
        group by all
        having sum(hash({{ value }}, language_a, language_b)) != sum(hash({{ value }}, language_b, language_a))
    ),

    searched as (
        select * from {{ model }} as own
        semi join suspects on {% for name in within %}own.{{ name }} is not distinct from suspects.{{ name }}{{ ' and ' if not loop.last }}{% endfor %}
    )

    select {{ group }}, language_a, language_b, {{ value }} from searched
    except
    select {{ group }}, language_b, language_a, {{ value }} from searched
{% endtest %}
