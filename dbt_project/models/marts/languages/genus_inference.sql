with tested as (
    select
        count(*) as n_tested,
        count(*) filter (where genus = wals_genus) as n_correct
    from {{ ref('int_clade_genera') }}
    where wals_genus is not null
)

select
    n_tested,
    n_correct,
    {{ share('n_correct', 'n_tested') }} as accuracy,
    -- A short genus table says too little of a clade, however well it agrees with itself.
    n_tested >= {{ var('min_inference_tests') }}
    and n_correct >= {{ var('min_inference_accuracy') }} * n_tested as is_used
from tested
