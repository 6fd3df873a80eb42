from glottoscope.statistics.spelling import spelling_by_pair


def model(dbt, session):
    dbt.config(materialized="by_model")
    return spelling_by_pair(dbt.ref("int_scored_prompts").df())
