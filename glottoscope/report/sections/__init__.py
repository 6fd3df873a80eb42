"""The sections of the report: each file turns tables of the warehouse into blocks."""
