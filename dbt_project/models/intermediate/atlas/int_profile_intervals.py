from glottoscope.statistics.genera import genus_intervals


def model(dbt, session):
    dbt.config(materialized="by_model")
    return genus_intervals(dbt.ref("int_profile_pairs").df())
