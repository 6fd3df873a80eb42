from glottoscope.statistics.paired import paired_tests


def model(dbt, session):
    dbt.config(materialized="by_model")
    return paired_tests(dbt.ref("int_score_pairs").df())
