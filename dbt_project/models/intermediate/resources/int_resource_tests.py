from glottoscope.statistics.resources import with_q_values


def model(dbt, session):
    return with_q_values(dbt.ref("int_slope_tests").to_arrow_table())
