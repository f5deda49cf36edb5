"""`warpboard token`."""

from typing import Annotated, Literal

from typer import Argument, Option, Typer

from .. import options

token = Typer(help="Make, list and revoke API tokens.", no_args_is_help=True)
commands = Typer()
commands.add_typer(token, name="token")


@token.command()
def create(
    name: Annotated[str, Argument(help="Who or what will hold it.")],
    scope: Annotated[
        Literal["read", "submit", "admin"], Option(help="Each includes those before it.")
    ] = "submit",
    server: options.Server = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    from ..client import Client

    request = {"name": name, "scope": scope}
    print(Client(server).request("POST", "/tokens", json=request, patience=0).json()["token"])


@token.command("list")
def list_tokens(server: options.Server = None) -> None:
    """List the tokens, without their secrets."""
    from ..client import Client
    from ..listing import print_items

    print_items(Client(server).get("/tokens")["items"], "id", "name", "scope", "created_at", "revoked_at")


@token.command()
def revoke(token_id: Annotated[int, Argument(metavar="ID")], server: options.Server = None) -> None:
    """End a token, and sign out the browsers that it signed in."""
    from ..client import Client

    Client(server).request("DELETE", f"/tokens/{token_id}")
