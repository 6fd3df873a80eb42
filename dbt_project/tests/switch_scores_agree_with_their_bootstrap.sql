-- The intervals come from a second implementation of the scores, in numpy. It must measure the same thing.
select
    scores.model,
    scores.dataset,
    scores.threshold
from {{ ref('switch_scores') }} as scores
left join {{ ref('int_switch_statistics') }} as resampled
    on
        scores.model = resampled.model
        and scores.dataset = resampled.dataset
        and scores.threshold = resampled.threshold
where
    abs(coalesce(scores.switch_in, -1) - coalesce(resampled.switch_in, -1)) > 1e-5
    or abs(coalesce(scores.switch_out, -1) - coalesce(resampled.switch_out, -1)) > 1e-5
    or abs(coalesce(scores.switch_in_with_self, -1) - coalesce(resampled.switch_in_with_self, -1)) > 1e-5
