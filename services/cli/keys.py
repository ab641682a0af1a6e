"""`nextq key`."""

import click

from nextq.v1 import key_pb2 as pb
from services.cli.connection import chosen_course, connect, course_option
from services.cli.output import console, json_option, print_json, print_table
from shared.errors import NotFound


@click.group()
def key() -> None:
    """Make, list and revoke teacher keys that open one course."""


@key.command()
@click.argument("label", default="")
@course_option
def create(label: str, course_id: str) -> None:
    """Print a new key. LABEL says who or what holds it."""
    client = connect()
    request = pb.CreateKeyRequest(course_id=chosen_course(client, course_id), label=label)
    click.echo(client.keys.CreateKey(request).secret)


@key.command("list")
@course_option
@json_option
def list_keys(course_id: str, as_json: bool) -> None:
    """List a course's keys. Their secrets are not stored."""
    client = connect()
    keys = client.keys.ListKeys(pb.ListKeysRequest(course_id=chosen_course(client, course_id))).keys
    for item in keys if as_json else ():
        print_json(item)
    if not as_json:
        print_table(
            ["Id", "Made", "Label"], [(k.id, k.create_time.ToDatetime().date(), k.label) for k in keys]
        )


@key.command()
@click.argument("key_id")
@course_option
def revoke(key_id: str, course_id: str) -> None:
    """End a key, by the id that `nextq key list` shows."""
    client = connect()
    request = pb.RevokeKeyRequest(course_id=chosen_course(client, course_id), key_id=key_id)
    if not client.keys.RevokeKey(request).revoked:
        raise NotFound("The course has no key with that id. `nextq key list` shows them.")
    console.print(f"Revoked {key_id}.")
