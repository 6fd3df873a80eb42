"""What goes into the warehouse, and reading it."""
