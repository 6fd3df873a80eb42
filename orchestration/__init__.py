"""Dagster definitions, the dbt build, and the command line."""
