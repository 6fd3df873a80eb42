-- Petrov et al. 2023. Every language has the same sentences.
with counts as (
    select
        *,
        n_unknown_characters / n_characters as unknown_share,
        case when unknown_share <= {{ var('max_unknown_share') }} then n_tokens end as n_real_tokens
    from {{ source('raw', 'subword_counts') }}
)

select
    counts.model,
    counts.language,
    counts.script,
    counts.n_tokens,
    counts.n_real_tokens / nullif(english.n_real_tokens, 0) as premium,
    counts.unknown_share,
    counts.n_sentences
from counts
left join counts as english on counts.model = english.model and english.language = 'en'
order by all
