from glottoscope.statistics.correlation_differences import correlation_differences


def model(dbt, session):
    dbt.config(materialized="by_model", meta={"beside": "int_model_pairs.other"})
    # Each model keeps its own languages, and a pair's carry-over depends on which those are. So it cannot be paired.
    tests, signals, typology = dbt.ref("int_signal_tests"), dbt.ref("int_signals"), dbt.ref("typological_distances")
    return correlation_differences(tests, signals, typology, dbt.ref("int_model_pairs").fetchall())
