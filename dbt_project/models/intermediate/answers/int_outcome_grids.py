from glottoscope.statistics.differences import packed_grids


def model(dbt, session):
    dbt.config(materialized="by_model")
    return packed_grids(dbt.ref("int_outcomes").df(), dbt.ref("int_verdicts").df(), dbt.ref("int_kept_codes").df())
