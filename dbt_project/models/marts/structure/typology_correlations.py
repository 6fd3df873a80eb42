from glottoscope.statistics.correlations import with_typology_statistics


def model(dbt, session):
    tests = dbt.ref("int_signal_tests").union(dbt.ref("int_carry_over_tests"))
    return with_typology_statistics(dbt.ref("int_typology_r").df(), tests.select("* exclude (left_out)").df())
