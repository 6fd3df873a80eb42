from glottoscope.statistics.correlations import typology_tests


def model(dbt, session):
    dbt.config(materialized="by_model")
    return typology_tests(dbt.ref("int_signals").df(), dbt.ref("typological_distances").df())
