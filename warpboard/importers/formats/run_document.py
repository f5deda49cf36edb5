"""Warpboard's own run documents, alone, in an array or one to a line."""

import orjson

from ...document import Run, parse_run
from ...errors import InputError
from ..finish import finish
from ..options import ImportOptions
from ..upload import Upload


def recognises(upload: Upload) -> bool:
    return any("format" in document and "results" in document for document in upload.documents)


def read(upload: Upload, options: ImportOptions) -> list[Run]:
    """A run keeps its id unless options change it."""
    runs = []
    for number, document in enumerate(upload.documents, 1):
        try:
            run = parse_run(orjson.dumps(document))
        except (InputError, orjson.JSONEncodeError) as error:
            raise InputError(f"document {number}: {error}") from None
        if options != ImportOptions():
            changed = finish(run.model_dump(mode="json", exclude_none=True), upload, options, ())
            if changed.model_copy(update={"id": run.id}) != run:
                run = changed
        runs.append(run)
    return runs
