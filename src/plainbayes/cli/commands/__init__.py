"""One module for each command, with a docstring, `EXAMPLES`, `add_arguments` and `run`."""
