"""One reader for each kind of input. They find rows and columns, and leave the cells as written."""
