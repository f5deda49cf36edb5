"""What the user can say about a file. The command's options and the route's query are these fields."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from ..errors import InputError
from ..options import parse_tags
from ..params import Params, parse_value
from .rules import read_rules


class ImportOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    device: str | None = Field(default=None, description="The device that the results were measured on")
    suite: str | None = Field(default=None, description="The suite of every result")
    benchmark: str | None = Field(default=None, description="The benchmark of a table that names none")
    param: list[str] = Field(default=[], description="K=V, set on every result")
    map: list[str] = Field(default=[], description="Rules that rename and split names")
    unit: str | None = Field(default=None, description="The unit of a table's values where it states none")
    column: list[str] = Field(default=[], description="HEADER=ROLE or HEADER=UNIT for a table's column")
    decimal: Literal[".", ","] | None = Field(default=None, description="A table's decimal mark")
    commit: str | None = None
    branch: str | None = None
    machine: str | None = Field(default=None, description="What shares noise and history")
    tag: list[str] = Field(default=[], description="K=V, a label of the run")

    def check(self) -> None:
        """Find mistakes before a long benchmark runs."""
        read_rules(self.map)
        assignments(self.param, "--param")
        assignments(self.column, "--column")
        parse_tags(self.tag)

    @property
    def params(self) -> Params:
        return {name: parse_value(text) for name, text in assignments(self.param, "--param").items()}

    def whole_param(self, name: str, default: int) -> int:
        """A size that a log does not state, and that its work is computed from."""
        value = self.params.get(name, default)
        if type(value) is not int or value < 1:
            raise InputError(f"--param {name} must be a positive whole number")
        return value


def assignments(texts: list[str], option: str) -> dict[str, str]:
    pairs = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value:
            raise InputError(f"cannot read {option} {text!r}: write NAME=VALUE")
        pairs[name] = value
    return pairs
