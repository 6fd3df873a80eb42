"""What a model knows, read from how it ranks candidate answers (BMLAMA)."""
