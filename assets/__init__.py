"""Dagster assets. They call the library and report what it did."""
