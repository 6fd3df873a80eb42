from glottoscope.statistics.carry_over import excess_by_pair


def model(dbt, session):
    """Only for the models that have sentence vectors to set it beside, and at the lowest threshold."""
    dbt.config(materialized="by_model")
    with_vectors = dbt.ref("language_similarity").filter("unit = 'sentence'").select("model").distinct()
    verdicts = dbt.ref("int_verdicts").join(with_vectors, "model", "semi").df()
    keys = dbt.ref("int_prompt_keys").df().set_index("prompt_code")["language"]
    verdicts["language"] = verdicts["prompt_code"].map(keys)
    kept = dbt.ref("int_kept_codes").join(with_vectors, "model", "semi").df()
    return excess_by_pair(verdicts, kept[kept["threshold"] == kept["threshold"].min()])
