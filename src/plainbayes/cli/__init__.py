"""The command line.

Commands import their libraries inside `run`, so that --help is instant and none pays for another's.
"""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from plainbayes.cli.console import Console, say
from plainbayes.cli.parsing import parse
from plainbayes.errors import InputError

MISTAKE = 2


def main() -> None:
    """Run as a process of its own."""
    # As an exception, so that temporary files are removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    # The libraries make a million lasting objects as they load, which the collector would search again and again.
    gc.set_threshold(200_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def run(words: Sequence[str]) -> int:
    """Carry out one command line and return its exit status."""
    try:
        arguments = parse(words)
        with Console(getattr(arguments, "json", False)) as console:
            arguments.run(arguments, console)
        sys.stdout.flush()
    except InputError as error:
        say(f"error: {error}")
        return MISTAKE
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader has seen enough
        _discard_output()
        return 141
    except OSError as error:
        _discard_output()
        say(f"error: {error.filename or 'standard output'}: {error.strerror or error}.")
        return MISTAKE
    except MemoryError:
        say("error: There is not enough memory for this. Try fewer columns (--only), or --model textbook.")
        return MISTAKE
    return 0


def _discard_output() -> None:
    """Or Python would fail once more on what is left in the buffer as it exits."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
