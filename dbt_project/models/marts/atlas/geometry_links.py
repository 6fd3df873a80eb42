from glottoscope.statistics.links import with_link_tests


def model(dbt, session):
    dbt.config(materialized="by_model")
    return with_link_tests(dbt.ref("int_link_r").df(), dbt.ref("int_link_pairs").df())
