"""Applies the user's options to a document, gives it its id and checks it."""

import hashlib
import uuid
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import orjson
from pydantic import ValidationError

from ..bounded_json import validate_json
from ..document import UNKNOWN_DEVICE, Run, describe_errors
from ..errors import InputError
from ..limits import MAX_NAME_LENGTH
from ..options import parse_tags
from ..params import params_key
from .options import ImportOptions
from .rules import apply_rules
from .upload import Upload

Document = dict[str, Any]


def _name_device(devices: dict[str, Document], name: str, upload: Upload) -> None:
    """The name goes to the unnamed devices, else to the only model. The CPU beside a GPU keeps its own."""
    main = [item for item in devices.values() if item.get("kind") != "cpu"] or list(devices.values())
    unnamed = [item for item in main if item["name"] == UNKNOWN_DEVICE]
    stated = sorted({item["name"] for item in main})
    if not unnamed and len(stated) > 1:
        raise InputError(f"it names several devices ({', '.join(stated)}), so --device cannot name one")
    if not unnamed and stated and stated != [name]:
        upload.note(f"the file names its device {stated[0]!r}, which --device replaces")
    for item in unnamed or main:
        item["name"] = name


def _shorten(name: str) -> str:
    """C++ kernel names can be longer than a name may be."""
    if len(name) <= MAX_NAME_LENGTH:
        return name
    return f"{name[: MAX_NAME_LENGTH - 9]}…{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


def _keep_apart(results: list[Document], upload: Upload) -> None:
    """Rows of different names are not repetitions, even where they come out as one case."""
    cases = defaultdict(list)
    for item in results:
        key = (item["device"], item["suite"], item["benchmark"], item["variant"], params_key(item["params"]))
        cases[key].append(item)
    clashes = [group for group in cases.values() if len(group) > 1]
    for group in clashes:
        names = [item.get("original_name") for item in group]
        if len(set(names)) < len(names) or None in names:
            raise InputError(f"--map or --param makes one case of {len(group)} different rows: {names[0]}")
        for item in group:
            item["params"] = item["params"] | {"name": item["original_name"]}
    if clashes:
        first, second = (item["original_name"] for item in clashes[0][:2])
        upload.note(f"rows such as {first!r} and {second!r} would be one case; the param `name` parts them")


def _apply_options(document: Document, upload: Upload, options: ImportOptions) -> None:
    results, params = document["results"], options.params
    for result in results:
        result["suite"] = options.suite or result["suite"]
    for rule in apply_rules(options.map, results):
        upload.note(f"the rule {rule!r} matched nothing")
    for result in results:
        result["benchmark"], result["variant"] = _shorten(result["benchmark"]), _shorten(result["variant"])
        if params:
            result["params"] = result["params"] | params
    _keep_apart(results, upload)
    if options.device:
        _name_device(document["devices"], options.device, upload)
    if options.machine:
        for item in document["devices"].values():
            item["machine"] = options.machine
    if source := {name: value for name in ("commit", "branch") if (value := getattr(options, name))}:
        document["source"] = source if options.commit else (document.get("source") or {}) | source
    if tags := parse_tags(options.tag):
        document["tags"] = (document.get("tags") or {}) | tags


def finish(document: Document, upload: Upload, options: ImportOptions, lines: Sequence[int | None]) -> Run:
    """The id is a hash of the outcome, so a file's name, encoding and line ends do not change it."""
    _apply_options(document, upload, options)
    try:
        content = orjson.dumps(document)
        run = validate_json(Run, content)
    except orjson.JSONEncodeError as error:
        raise InputError(f"it holds a value that cannot be stored: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        match problem["loc"]:
            case ("results", int(index), *rest):
                name = document["results"][index].get("original_name", "")
                place = f"line {lines[index]}" if lines and lines[index] else repr(name[:80])
                raise InputError(f"{place}: {describe_errors([problem | {'loc': rest}])}") from None
        raise
    run.id = str(uuid.UUID(bytes=hashlib.sha256(content).digest()[:16], version=5))
    if run.origin and not run.origin.file:
        run.origin.file = upload.name[:MAX_NAME_LENGTH]
    return run
