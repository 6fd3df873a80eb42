{# `count` adds up to the rows of `generations` for each model and data set: none lost, none multiplied. #}
{% test counts_every_answer(model, count) %}
    with counted as (select model, dataset, {{ count }} as n_counted from {{ model }} group by all),

    stored as (select model, dataset, count(*) as n_stored from {{ source('raw', 'generations') }} group by all)

    select * from counted full join stored using (model, dataset)
    where n_counted is distinct from n_stored
{% endtest %}
