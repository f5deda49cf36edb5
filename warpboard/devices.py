"""When two descriptions mean the same model of device."""

import re
from typing import NamedTuple

from .document import UNKNOWN_DEVICE, Device

_TRADE_MARKS = re.compile(r"\((r|tm)\)|^nvidia\b")


class Model(NamedTuple):
    name: str
    sm_count: str | None
    mig: str | None
    power_mode: str | None

    @property
    def unnamed(self) -> bool:
        return self.name == UNKNOWN_DEVICE

    def fits(self, other: "Model") -> bool:
        """True unless something known of both tells them apart. A MIG slice is never the whole card."""
        pairs = ((self.sm_count, other.sm_count), (self.power_mode, other.power_mode))
        same_card = (self.name, self.mig) == (other.name, other.mig)
        return same_card and all(ours == theirs or None in (ours, theirs) for ours, theirs in pairs)


def normalise_name(name: str) -> str:
    plain = name.casefold().strip()
    return " ".join(re.split(r"[\s_-]+", _TRADE_MARKS.sub(" ", plain))).strip() or plain


def model_of(device: Device) -> Model:
    facts = [(device.properties or {}).get(name) for name in Model._fields[1:]]
    sm_count, mig, power_mode = (None if fact is None else str(fact).removesuffix(".0") for fact in facts)
    return Model(normalise_name(device.name), sm_count, mig, power_mode)
