"""Reading tables, typing their columns and coding them as arrays."""
