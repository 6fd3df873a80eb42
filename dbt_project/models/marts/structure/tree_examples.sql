-- The same sentence in every language, short enough to draw: the one nearest to nine tokens on average.
with trees as (
    select * from {{ source('raw', 'induced_trees') }}
),

chosen as (
    select
        model,
        sentence_id,
        abs(avg(len(tokens)) - 9) as misfit
    from trees
    where layer = 1
    group by model, sentence_id
    qualify row_number() over (partition by model order by misfit, sentence_id) = 1
)

select
    trees.model,
    trees.measure,
    trees.layer,
    trees.language,
    trees.sentence_id,
    treebanks.text,
    trees.tree as induced_tree,
    treebanks.gold_tree
from trees
inner join chosen on trees.model = chosen.model and trees.sentence_id = chosen.sentence_id
inner join {{ source('raw', 'treebanks') }} as treebanks
    on trees.language = treebanks.language and trees.sentence_id = treebanks.sentence_id
order by all
