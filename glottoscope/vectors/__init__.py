"""The pass over words and sentences, and its stored vectors, which the similarity analysis and the atlas share."""
