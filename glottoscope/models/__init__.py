"""Loading a transformers model and feeding it batches."""
