from glottoscope.statistics.switch import switch_statistics


def model(dbt, session):
    dbt.config(materialized="by_model")
    return switch_statistics(dbt.ref("int_verdicts").df(), dbt.ref("int_kept_codes").df(), dbt.ref("int_spelling").df())
