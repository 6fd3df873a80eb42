from glottoscope.statistics.correlations import with_typology_statistics


def model(dbt, session):
    return with_typology_statistics(
        dbt.ref("int_typology_r").df(), dbt.ref("int_signals").df(), dbt.ref("typological_distances").df()
    )
