with precisions as (
    select
        model,
        string_agg(distinct details ->> 'dtype', ', ' order by details ->> 'dtype') as dtype
    from {{ ref('stg_stamps') }}
    where json_exists(settings, '$.model')  -- the steps that ran the model itself
    group by model
)

select
    models.model,
    models.source,
    models.revision,
    models.kind,
    precisions.dtype,
    models.is_untrained,
    models.seed,
    cast(models.conditions as json) as conditions,
    cast(models.tags as json) as tags,
    models.baseline
from {{ source('raw', 'models') }} as models
left join precisions on models.model = precisions.model
order by models.model
