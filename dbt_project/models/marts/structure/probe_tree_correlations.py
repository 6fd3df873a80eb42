from glottoscope.statistics.correlations import with_probe_tree_p_values


def model(dbt, session):
    dbt.config(materialized="by_model")
    return with_probe_tree_p_values(dbt.ref("int_probe_tree_r").df(), dbt.ref("int_probe_tree_pairs").df())
