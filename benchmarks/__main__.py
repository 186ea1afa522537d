"""Time plainbayes beside its peers, and print the results as Markdown tables."""

import argparse
import os
import pkgutil
from importlib import import_module
from pathlib import Path

# These pin OpenBLAS to an old processor on some machines, which would slow the peers.
for variable in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
    os.environ.pop(variable, None)

HELPERS = {"__main__", "harness"}
suites = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name not in HELPERS]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(suites)}; all by default")
    parser.add_argument("--only", default="", metavar="TEXT", help="run only the cases whose name contains this")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(suites):
        parser.error(f"no such suite: {', '.join(unknown)}")
    print(import_module("benchmarks.harness").machine())
    for suite in arguments.suites or suites:
        import_module(f"benchmarks.{suite}").main(arguments.only)
