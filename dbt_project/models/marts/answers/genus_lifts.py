from glottoscope.statistics.carry_over import genus_lifts


def model(dbt, session):
    kept = dbt.ref("int_kept_codes").df()
    return genus_lifts(dbt.ref("int_verdicts").df(), kept[kept["threshold"] == kept["threshold"].min()])
