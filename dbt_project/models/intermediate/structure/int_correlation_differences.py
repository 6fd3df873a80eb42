from glottoscope.statistics.correlation_differences import correlation_differences


def model(dbt, session):
    # Each model keeps its own languages, and a pair's carry-over depends on which those are. So it cannot be paired.
    signals = dbt.ref("int_signals").filter("signal != 'carry_over'").df()
    return correlation_differences(signals, dbt.ref("typological_distances").df())
