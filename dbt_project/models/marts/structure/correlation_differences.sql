select
    differences.*,
    a.dtype = b.dtype and not contains(a.dtype, ',') as is_same_precision
from {{ ref('int_correlation_differences') }} as differences
inner join {{ ref('models') }} as a on differences.model_a = a.model
inner join {{ ref('models') }} as b on differences.model_b = b.model
order by all
