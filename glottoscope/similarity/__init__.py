"""Word and sentence vectors, and how alike they are across languages."""
