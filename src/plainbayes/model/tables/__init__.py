"""Mixed tables: their columns, each column's kind, and categories matched by value."""
