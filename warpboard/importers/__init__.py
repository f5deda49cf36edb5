"""Turns other tools' output into run documents. Each format is one module of `formats`."""

from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from ..collector import collector_paused
from ..document import Run, describe_errors
from ..errors import InputError
from .assemble import build_runs
from .formats import FORMATS, run_document
from .options import ImportOptions
from .upload import Upload

__all__ = ["ImportOptions", "Imported", "Upload", "import_file", "import_upload"]


class Imported(NamedTuple):
    format: str
    runs: list[Run]
    #: What was left out or assumed.
    notes: list[str]


def _detect(upload: Upload) -> str:
    fitting = (name for name, reader in FORMATS.items() if reader.recognises(upload))
    name = next(fitting)
    for other in () if upload.documents else fitting:
        if other != "table":
            upload.note(f"left out what looks like {other}; import it from a file of its own")
    return name


@collector_paused()
def import_upload(upload: Upload, options: ImportOptions) -> Imported:
    try:
        if not upload.text or upload.text.isspace():
            raise InputError("it is empty")
        if run_document.recognises(upload):
            return Imported("warpboard", run_document.read(upload, options), upload.notes)
        name = _detect(upload)
        reports = [report for report in FORMATS[name].read(upload, options) if report.rows]
        if not reports:
            raise InputError(f"it looks like {name}, but holds no results")
        return Imported(name, build_runs(reports, name, upload, options), upload.notes)
    except ValidationError as error:
        raise InputError(f"{upload.name}: {describe_errors(error.errors()[:3])}") from None
    except InputError as error:
        raise InputError(f"{upload.name}: {error}") from None


def import_file(path: str | Path, options: ImportOptions | None = None) -> list[Run]:
    """The runs in a file of any known format. Raises InputError, which names the file and the cause."""
    return import_upload(Upload.from_path(Path(path)), options or ImportOptions()).runs
