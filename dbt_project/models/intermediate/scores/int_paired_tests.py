from glottoscope.statistics.paired import paired_tests


def model(dbt, session):
    return paired_tests(dbt.ref("int_score_pairs").df())
