{# A sum of values below 1,000 that is the same in every build: floating-point sums depend on their order. #}
{% macro exact_sum(value) -%}
    cast(sum(cast({{ value }} as decimal(18, 15))) as double)
{%- endmacro %}

{% macro exact_mean(value) -%}
    {{ exact_sum(value) }} / nullif(count({{ value }}), 0)
{%- endmacro %}
