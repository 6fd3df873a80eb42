{# Each pair of languages is there in both orders, with the same `value`. #}
{% test symmetric(model, value, within) %}
    select {{ within | join(', ') }}, language_a, language_b, {{ value }} from {{ model }}
    except
    select {{ within | join(', ') }}, language_b, language_a, {{ value }} from {{ model }}
{% endtest %}
