from glottoscope.statistics.differences import model_differences


def model(dbt, session):
    dbt.config(materialized="by_model", meta={"beside": "int_model_pairs.other"})
    return model_differences(dbt.ref("int_outcome_grids").to_arrow_table(), dbt.ref("int_model_pairs").fetchall())
