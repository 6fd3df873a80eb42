{# `ar` for both `ar` and `ar-Latn`. #}
{% macro base_language(key) -%}
    split_part({{ key }}, '-', 1)
{%- endmacro %}
