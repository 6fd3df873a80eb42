"""Trees induced from a model, and their distance to gold trees (structure paper, 3.4)."""
