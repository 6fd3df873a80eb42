"""A reader for each format that answers come in. All give the `Row`s of rows.py."""
