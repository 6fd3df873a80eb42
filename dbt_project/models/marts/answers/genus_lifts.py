from glottoscope.statistics.carry_over import genus_lifts


def model(dbt, session):
    dbt.config(materialized="by_model")
    kept = dbt.ref("int_kept_codes").df()
    return genus_lifts(dbt.ref("int_verdicts").df(), kept[kept["threshold"] == kept["threshold"].min()])
