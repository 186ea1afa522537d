"""From the words of a command line to a command and its arguments."""

import shlex
from argparse import Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module
from textwrap import indent
from typing import Any, NoReturn

import plainbayes
from plainbayes.errors import InputError, quoted, suggestion

COMMANDS = ("train", "predict", "evaluate", "explain", "compare", "sweep", "inspect", "update")

_EXAMPLES = """
plainbayes train students.csv --target result -o students.pbm
plainbayes predict students.pbm new_students.csv --why 3
plainbayes train --help
"""


class _Parser(ArgumentParser):
    def __init__(self, prog: str, description: str | None, examples: str) -> None:
        epilog = "examples:" + indent(examples, "  ")
        super().__init__(
            prog,
            description=description,
            epilog=epilog,
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        if message.endswith("expected one argument"):
            message += ". Join one that starts with a dash to its option, as in --cuts=-5,5"
        raise InputError(f"{message[0].upper()}{message[1:].rstrip('.')}. See {self.prog} --help.")


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *given: Any, **more: Any) -> None:
        print("plainbayes", plainbayes.__version__)
        parser.exit()


def parse(words: Sequence[str]) -> Namespace:
    """The arguments, with the command's function as `run` and the whole line as `command_line`."""
    top = _Parser("plainbayes", "Naive Bayes from a file: an honest score, predictions, and the reasons.", _EXAMPLES)
    top.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", prog="plainbayes")
    for name in COMMANDS:
        module = import_module(f"plainbayes.cli.commands.{name}")
        about = module.__doc__ or ""
        parser = commands.add_parser(name, help=about.partition("\n")[0], description=about, examples=module.EXAMPLES)
        parser.set_defaults(run=module.run, command_line=shlex.join(["plainbayes", *words]))
        module.add_arguments(parser)
        parser.usage = _usage(parser)
    if not words or words[0].startswith("-"):
        top.parse_args(words[:1] or ["--help"])
    if words[0] not in COMMANDS:
        raise InputError(f"There is no command {quoted(words[0])}. {suggestion(words[0], COMMANDS)}")
    parser = commands.choices[words[0]]
    known = [flag for action in parser._actions for flag in action.option_strings]
    for word in words[1 : words.index("--") if "--" in words else None]:
        if (flag := word.partition("=")[0]).startswith("--") and flag not in known:
            raise InputError(f"{parser.prog} has no option {quoted(flag)}. {suggestion(flag, known)}")
    return parser.parse_intermixed_args(words[1:])


def _usage(parser: ArgumentParser) -> str:
    """Without the options, which the help lists anyway."""
    forms = {"+": "{}...", "*": "[{}...]", None: "{}"}
    arguments = [forms[a.nargs].format(a.metavar) for a in parser._actions if not a.option_strings]  # type: ignore[index]
    return " ".join([parser.prog, *arguments, "[options]"])
