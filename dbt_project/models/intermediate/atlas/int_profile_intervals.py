from glottoscope.statistics.genera import genus_intervals


def model(dbt, session):
    return genus_intervals(dbt.ref("int_profile_pairs").df())
