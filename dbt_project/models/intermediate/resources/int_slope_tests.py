from glottoscope.statistics.resources import slope_tests


def model(dbt, session):
    dbt.config(materialized="by_model")
    return slope_tests(dbt.ref("int_resource_fits").df(), dbt.ref("int_resource_points").df())
