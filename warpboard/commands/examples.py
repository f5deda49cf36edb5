"""`warpboard remove-examples`."""

from typer import Typer

from .. import options

commands = Typer()


@commands.command()
def remove_examples(server: options.Server = None) -> None:
    """Delete the example runs. They do not come back."""
    from ..client import Client

    print(f"Removed {Client(server).request('DELETE', '/examples').json()['removed']} example runs.")
