{{ config(materialized='by_model') }}
-- The prompt codes with enough correct answers at each threshold. One without a genus has no place in the matrix.
with codes as (
    select
        model,
        dataset,
        prompt_code,
        language,
        genus,
        count(*) filter (where is_correct) as n_correct
    from {{ ref('int_verdicts') }}
    group by all
)

select
    codes.*,
    thresholds.threshold
from codes
inner join {{ source('raw', 'thresholds') }} as thresholds on codes.n_correct >= thresholds.threshold
where codes.genus is not null
