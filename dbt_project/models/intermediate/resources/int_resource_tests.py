from glottoscope.statistics.resources import resource_tests


def model(dbt, session):
    return resource_tests(dbt.ref("int_resource_fits").df(), dbt.ref("int_resource_points").df())
