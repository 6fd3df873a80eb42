from glottoscope.statistics.correlation_differences import correlation_differences


def model(dbt, session):
    return correlation_differences(dbt.ref("int_signals").df(), dbt.ref("typological_distances").df())
