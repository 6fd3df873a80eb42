"""Readers for the files that users bring, and the catalogue of data sets to download."""
