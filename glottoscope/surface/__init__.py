"""Distances between languages that need only a tokenizer: what a model would show without having learned."""
