"""What the terminal and the report both say about steering, in the same words."""

STEERED = "(select model from models where json_exists(conditions, '$.steer'))"
# A steered entry is spoken of only with its accuracy and its control, so other sentences keep to these differences.
UNSTEERED = f"(from language_differences where model not in {STEERED} and baseline not in {STEERED})"
