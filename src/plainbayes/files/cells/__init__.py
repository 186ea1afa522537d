"""From cells as written to numbers, dates and categories."""
