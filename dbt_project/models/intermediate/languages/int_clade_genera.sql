-- For each language in URIEL, the genus that its nearest relatives in WALS agree on. The language's own entry
-- is never among them, so where WALS has one, comparing the two is a leave-one-out test.
with classified as (
    select
        iso639_3,
        min(genus) as genus,
        min(family) as family
    from {{ source('raw', 'wals') }}
    group by iso639_3
    having count(distinct genus) = 1
),

members as (
    select
        clades.iso639_3,
        clades.clade,
        classified.genus,
        classified.family,
        count(*) over (partition by clades.clade) as clade_size
    from {{ source('raw', 'uriel_clades') }} as clades
    left join classified on clades.iso639_3 = classified.iso639_3
),

votes as (
    select
        clade,
        genus,
        min(family) as family,
        count(*) as n_members
    from members
    where genus is not null
    group by clade, genus
),

relatives as (
    select
        members.iso639_3,
        members.genus as wals_genus,
        members.clade,
        members.clade_size,
        votes.genus,
        votes.family,
        votes.n_members - cast(votes.genus is not distinct from members.genus as integer) as n_relatives
    from members
    inner join votes on members.clade = votes.clade
),

smallest_clades as (
    select
        iso639_3,
        wals_genus,
        clade,
        clade_size,
        min(genus) as genus,
        min(family) as family,
        count(*) as n_genera
    from relatives
    where n_relatives > 0
    group by iso639_3, wals_genus, clade, clade_size
    having sum(n_relatives) >= {{ var('min_relatives') }}
    qualify row_number() over (partition by iso639_3 order by clade_size, clade) = 1
)

select
    iso639_3,
    wals_genus,
    genus,
    family
from smallest_clades
where n_genera = 1
