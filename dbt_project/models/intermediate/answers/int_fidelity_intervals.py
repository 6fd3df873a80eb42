from glottoscope.statistics.fidelity import fidelity_intervals


def model(dbt, session):
    return fidelity_intervals(dbt.ref("int_outcomes").df())
