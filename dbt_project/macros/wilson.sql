{#
    The lower (`sign` '-') or upper ('+') end of Wilson's 95% interval for a share of n items.
    It is rounded so that the interval of none begins at exactly 0, and that of all ends at exactly 1.
#}
{% macro wilson(share, n, sign) -%}
    {%- set z = '1.959963984540054e0' -%}
    abs(round(
        (
            {{ share }} + pow({{ z }}, 2) / (2 * {{ n }})
            {{ sign }} {{ z }} * sqrt({{ share }} * (1 - {{ share }}) / {{ n }} + pow({{ z }} / (2 * {{ n }}), 2))
        ) / (1 + pow({{ z }}, 2) / {{ n }}),
        14
    ))
{%- endmacro %}
