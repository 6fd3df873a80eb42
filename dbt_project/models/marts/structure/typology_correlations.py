from glottoscope.statistics.correlations import with_typology_p_values


def model(dbt, session):
    return with_typology_p_values(
        dbt.ref("int_typology_r").df(), dbt.ref("int_signals").df(), dbt.ref("typological_distances").df()
    )
