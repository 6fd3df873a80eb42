{# One row per `columns`, none of them null except those in `nullable`. #}
{% test unique_key(model, columns, nullable=[]) %}
    {%- set key = columns | join(', ') %}
    {%- set has_null %}false{% for column in columns if column not in nullable %} or {{ column }} is null{% endfor %}{% endset %}
    -- Sorting hashes is much faster than grouping millions of keys. Only the keys behind a suspect hash are compared.
    with suspects as (
        select hashed from (select hash({{ key }}) as hashed from {{ model }})  -- or the keys would be sorted along
        qualify hashed = lag(hashed) over (order by hashed)
    )

    select {{ key }} from {{ model }} semi join suspects on hash({{ key }}) = hashed group by all having count(*) > 1
    union
    select {{ key }} from {{ model }} where {{ has_null }}
{% endtest %}
