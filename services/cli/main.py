"""The `nextq` command."""

import io
import pkgutil
import sys
from typing import Any

import click
import grpc

from nextq.client import is_own_error
from shared.errors import Invalid, NextqError

# Each is imported only when it runs, so that no command waits for another's libraries.
COMMANDS = {
    "demo": "demo:demo",
    "serve": "serve:serve",
    "prepare": "prepare:prepare",
    "course": "courses:course",
    "import": "banks:import_bank",
    "export": "banks:export_bank",
    "question": "questions:question",
    "add": "texts:add",
    "text": "texts:text",
    "ask": "ask:ask",
    "generate": "generate:generate",
    "draft": "drafts:draft",
    "quiz": "quiz:quiz",
    "grade": "grade:grade",
    "learner": "learners:learner",
    "key": "keys:key",
    "report": "report:report",
    "review": "review:review",
    "taught": "review:taught",
    "dispute": "referrals:dispute",
    "replies": "referrals:replies",
    "log": "log:log",
    "overrule": "log:overrule",
    "train": "train:train",
    "backup": "backup:backup",
    "restore": "backup:restore",
}

FAILED, BAD_INPUT = 1, 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return pkgutil.resolve_name(f"services.cli.{COMMANDS[cmd_name]}") if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NextqError as error:
            message, status = str(error), error.status
        except grpc.RpcError as error:
            message, status = plain_message(error), error.code().name
        except BrokenPipeError:
            raise
        except OSError as error:
            message, status = f"{error.filename or 'The system refused'}: {error.strerror or error}.", ""
        click.echo(f"Error: {message}", err=True)
        sys.exit(BAD_INPUT if status == Invalid.status else FAILED)


def plain_message(error: grpc.RpcError) -> str:
    if error.code() is grpc.StatusCode.UNAVAILABLE and not is_own_error(error):
        return "nextq is not reachable. Start it with `nextq serve`, or check NEXTQ_URL."
    return error.details() or error.code().name


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="nextq-suite", prog_name="nextq")
def main() -> None:
    """Oral-style quizzes that never ask what a learner has already answered.

    Commands find a running suite through its data folder (NEXTQ_DATA_DIR), or through NEXTQ_URL and NEXTQ_KEY.
    """
    # A terminal that cannot show a character gets its escape.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
