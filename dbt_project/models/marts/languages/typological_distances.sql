select * from {{ ref('int_feature_distances') }}
union all
select * from {{ ref('int_genealogy_distances') }}
union all
select * from {{ ref('int_own_distances') }}
order by all
