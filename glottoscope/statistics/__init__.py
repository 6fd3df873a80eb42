"""Intervals and p-values, called by the dbt project. Every one is seeded, and none depends on row order."""
