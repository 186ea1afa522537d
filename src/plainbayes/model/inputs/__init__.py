"""Reading and checking what users pass: matrices, tables, labels and weights."""
