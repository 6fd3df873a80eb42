{# One row per `columns`, none of them null except those in `nullable`. #}
{% test unique_key(model, columns, nullable=[]) %}
    {%- set key = columns | join(', ') %}
    {%- set has_null %}false{% for column in columns if column not in nullable %} or {{ column }} is null{% endfor %}{% endset %}
    -- Millions of hashes are grouped much faster than their keys. Only the keys behind a suspect hash are compared.
    with suspects as (select hash({{ key }}) as hashed from {{ model }} group by all having count(*) > 1)

    select {{ key }} from {{ model }} semi join suspects on hash({{ key }}) = hashed group by all having count(*) > 1
    union
    select {{ key }} from {{ model }} where {{ has_null }}
{% endtest %}
