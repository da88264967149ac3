"""The `spacy-rknn` command: one module per subcommand."""

import sys
from importlib import import_module

import typer
from wasabi import Printer

from ..errors import RknnError

COMMANDS: tuple[str, ...] = (
    "convert",
    "label",
    "check",
    "init-config",
    "evaluate",
    "extract",
)


def create_app() -> typer.Typer:
    app = typer.Typer(
        help="Relations and event coreference from plain text.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in COMMANDS:
        name = command.replace("-", "_")
        app.command(command)(getattr(import_module(f"{__name__}.{name}"), name))
    return app


def main(args: list[str] | None = None) -> None:
    """Run the command line. Bad input ends in one message on standard error and status 1."""
    try:
        create_app()(args, prog_name="spacy-rknn")
    except RknnError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _fail(message: str) -> None:
    printer = Printer(no_print=True, pretty=sys.stderr.isatty())
    print(printer.text(f"Error: {message}", color="fail", no_print=True), file=sys.stderr)
    raise SystemExit(1)
