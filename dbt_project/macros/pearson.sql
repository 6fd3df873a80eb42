{#
    Pearson's r over the rows that have both values; null when either side is constant.
    The last digits depend on the order in which threads add the rows, so they are rounded away.
#}
{% macro pearson(x, y) -%}
    {%- set both = 'filter (where ' ~ x ~ ' + ' ~ y ~ ' is not null)' -%}
    case when min({{ x }}) {{ both }} < max({{ x }}) {{ both }} and min({{ y }}) {{ both }} < max({{ y }}) {{ both }}
        then round(corr({{ x }}, {{ y }}), 10)
    end
{%- endmacro %}
