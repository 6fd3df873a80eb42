from glottoscope.statistics.ratios import ratio_intervals


def model(dbt, session):
    dbt.config(materialized="by_model")
    return ratio_intervals(dbt.ref("int_score_items").filter("not is_share"))
