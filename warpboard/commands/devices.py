"""`warpboard devices`."""

from typing import Annotated
from urllib.parse import quote

from typer import Argument, Context, Option, Typer

from .. import options

commands = Typer()
devices = Typer(invoke_without_command=True, help="List, name and merge devices.")
commands.add_typer(devices, name="devices")


@devices.callback()
def list_devices(context: Context, server: options.Server = None) -> None:
    from ..client import Client
    from ..limits import MAX_PAGE_SIZE

    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"server": server}}
        return
    client = Client(server)
    for device in client.get("/devices", limit=MAX_PAGE_SIZE)["items"]:
        print(f"{device['id']:>4}  {device['label']}")
    for alias in client.get("/device-aliases")["items"]:
        print(f"      {alias['alias']} means {alias['name']}")


@devices.command("name")
def name_device(
    device: Annotated[str, Argument(help="Its id; with --run, its key in that run, such as gpu0.")],
    name: str,
    run: Annotated[str | None, Option(metavar="ID", help="Name it in this run alone.")] = None,
    server: options.Server = None,
) -> None:
    """Name an unknown device, or rename a known one. Devices of one name merge."""
    from ..client import Client

    key = quote(device, safe="")
    path = f"/runs/{quote(run, safe='')}/devices/{key}" if run else f"/devices/{key}/name"
    Client(server).request("PUT", path, json={"name": name})


@devices.command("alias")
def add_alias(alias: str, name: str, server: options.Server = None) -> None:
    """Make ALIAS mean NAME, in stored runs and in later ones."""
    from ..client import Client

    Client(server).request("POST", "/device-aliases", json={"alias": alias, "name": name})


@devices.command("unalias")
def remove_alias(alias: str, server: options.Server = None) -> None:
    """Part the devices that an alias merged."""
    from ..client import Client

    Client(server).request("DELETE", "/device-aliases", params={"alias": alias})
