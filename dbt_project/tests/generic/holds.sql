{# No row makes `rule` false. #}
{% test holds(model, rule) %}
    select * from {{ model }} where not ({{ rule }})
{% endtest %}
