from glottoscope.statistics.carry_over import carry_over


def model(dbt, session):
    dbt.config(materialized="by_model")
    kept = dbt.ref("int_kept_codes").df()
    lowest = kept[kept["threshold"] == kept["threshold"].min()]
    return carry_over(dbt.ref("int_verdicts").df(), lowest, dbt.ref("int_spelling").df())
