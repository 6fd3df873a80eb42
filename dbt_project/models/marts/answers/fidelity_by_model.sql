select
    model,
    dataset,
    n_prompts,
    * exclude (model, dataset, level, genus, language, n_prompts)
from {{ ref('int_fidelity') }}
where level = 'model'
order by all
