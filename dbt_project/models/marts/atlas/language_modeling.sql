{{ config(materialized='by_model') }}
-- Information parity is that of Tsvetkov and Kipnis 2024. An unknown token is easy to predict and says nothing.
with losses as (
    select
        losses.*,
        case when shares.unknown_share > {{ var('max_unknown_share') }} then null else losses.bits end as real_bits
    from {{ source('raw', 'sentence_losses') }} as losses
    left join {{ ref('int_unknown_shares') }} as shares
        on losses.model = shares.model and losses.language = shares.language and shares.dataset = 'sentences'
)

select
    losses.model,
    losses.language,
    sum(losses.real_bits order by losses.item_id) / sum(losses.n_bytes) as bits_per_byte,
    avg(english.real_bits / nullif(losses.real_bits, 0) order by losses.item_id) as information_parity,
    count(*) as n_sentences
from losses
left join losses as english
    on losses.model = english.model and losses.item_id = english.item_id and english.language = 'en'
group by all
order by all
