{# Every value of `columns` is null or between the bounds. NaN is above every number, so it fails. #}
{% test within(model, columns, low=0, high=1) %}
    select *
    from {{ model }}
    where {% for column in columns %}{{ column }} not between {{ low }} and {{ high }}{{ ' or ' if not loop.last }}{% endfor %}
{% endtest %}
