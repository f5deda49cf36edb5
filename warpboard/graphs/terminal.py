"""Plans on the command line: which devices were asked for, and the plan as a table."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from ..errors import InputError
from ..listing import plain_console
from ..units import format_quantity
from .studies import Study


def device_counts(study: Study, wanted: Sequence[str]) -> dict[str, int]:
    """Read `NAME` or `NAME=COUNT`, where NAME is a device's name, its kind or a part of its name."""
    counts: Counter[str] = Counter()
    for text in wanted:
        name, count = (
            (found[1], int(found[2])) if (found := re.fullmatch(r"(.+)=(\d{1,9})", text)) else (text, 1)
        )
        matches = (
            [device for device in study.devices if device == name]
            or [device for device, kind in study.devices.items() if kind == name.lower()]
            or [device for device in study.devices if name.casefold() in device.casefold()]
        )
        if len(matches) != 1:
            fault = "several devices" if matches else "no device"
            raise InputError(f"--device {name} names {fault} of {study.name}: {', '.join(study.devices)}")
        counts[matches[0]] += count
    return dict(counts) if wanted else dict.fromkeys(study.devices, 1)


def print_plan(study: Study, plan: dict[str, Any]) -> None:
    console = plain_console()
    table = Table("epoch", "segments", "device", "kernel", box=box.SIMPLE_HEAD)
    table.add_column("time", justify="right")
    runs = groupby(
        plan["assignments"], key=lambda chosen: (chosen["epoch"], chosen["device"], chosen["kernel"])
    )
    for (epoch, device, kernel), group in runs:
        members = list(group)
        span = "–".join(map(str, sorted({members[0]["segment"], members[-1]["segment"]})))
        seconds = format_quantity(sum(member["seconds"] for member in members), "s")
        table.add_row(str(epoch), span, Text(device), Text(kernel), seconds)
    times = {f"Predicted for {plan['covers']}": plan["seconds"]}
    times |= {f"{device} alone": seconds for device, seconds in plan["alone"].items()}
    console.print(Text(study.name, "bold"), table, sep="\n")
    for line in (
        *(f"{name}: {format_quantity(seconds, 's')}" for name, seconds in times.items()),
        *plan["notes"],
    ):
        console.print(Text(line))
    console.print(Text(f"{plan['verdict']}.\n", "bold"))
