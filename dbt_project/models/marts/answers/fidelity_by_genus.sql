select
    model,
    dataset,
    genus,
    n_prompts,
    * exclude (model, dataset, level, genus, language, n_prompts)
from {{ ref('int_fidelity') }}
where level = 'genus'
order by all
