{# A ratio that is null, not NaN or infinite, when there is nothing to divide by. #}
{% macro share(part, whole) -%}
    cast({{ part }} as double) / nullif({{ whole }}, 0)
{%- endmacro %}
