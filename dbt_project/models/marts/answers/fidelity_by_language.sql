select
    model,
    dataset,
    language,
    n_prompts,
    * exclude (model, dataset, level, genus, language, n_prompts)
from {{ ref('int_fidelity') }}
where level = 'language'
order by all
