{# The distance of two URIEL vectors, from their cosine: 0 for the same direction, 1 for a right angle. #}
{% macro angle(cosine) -%}
    case when {{ cosine }} is not null then round(2 / pi() * acos(least({{ cosine }}, 1)), 14) end
{%- endmacro %}
