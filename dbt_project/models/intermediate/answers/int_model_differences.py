from glottoscope.statistics.differences import model_differences


def model(dbt, session):
    return model_differences(dbt.ref("int_outcomes").df(), dbt.ref("int_verdicts").df(), dbt.ref("int_kept_codes").df())
