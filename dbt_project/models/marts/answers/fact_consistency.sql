{{ config(materialized='by_model') }}
-- RankC (Qi et al. 2023): the mean over facts of  sum over j of  w(j) * |top j in a & top j in b| / j,
-- with w the softmax of (n - j). A candidate is in both top-j sets for every j from the worse of its two ranks
-- on, so it adds the tail sum of w(j) / j from that rank.
with scores as (
    select
        model,
        language,
        question_id,
        len(scores) as n_candidates,
        generate_subscripts(scores, 1) as candidate,
        unnest(scores) as score
    from {{ source('raw', 'fact_rankings') }}
),

ranks as (
    select
        * exclude (score),
        row_number() over (partition by model, language, question_id order by score desc, candidate asc) as place
    from scores
),

places as (
    select distinct
        n_candidates,
        place
    from ranks
),

weights as (
    select
        n_candidates,
        place,
        exp(-place) / sum(exp(-place)) over (partition by n_candidates) as weight
    from places
),

tails as (
    select
        n_candidates,
        place,
        sum(weight / place) over (partition by n_candidates order by place desc) as tail
    from weights
),

pairs as (
    select
        a.model,
        a.language as language_a,
        b.language as language_b,
        count(*) filter (where a.candidate = 1) as n_facts,
        {{ exact_sum('tails.tail') }} as total
    from ranks as a
    inner join ranks as b
        on
            a.model = b.model
            and a.question_id = b.question_id
            and a.n_candidates = b.n_candidates
            and a.candidate = b.candidate
            and a.language < b.language
    inner join tails on a.n_candidates = tails.n_candidates and greatest(a.place, b.place) = tails.place
    group by all
)

select
    pairs.model,
    unnest([pairs.language_a, pairs.language_b]) as language_a,
    unnest([pairs.language_b, pairs.language_a]) as language_b,
    round(pairs.total / pairs.n_facts, 12) as rankc,
    pairs.n_facts
from pairs
order by all
