"""A model's answers: getting them, naming their language, judging them."""
