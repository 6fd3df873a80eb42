"""The build of the warehouse, which dbt makes in a draft file and tests before it is published."""
