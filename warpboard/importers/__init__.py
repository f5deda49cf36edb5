"""Turns other tools' output into run documents. Each format is one module with `recognises` and `read`."""

import uuid

from ..document import Origin, Run
from ..errors import InputError
from . import octree_log, offload_table

FORMATS = {"offload-table": offload_table, "octree-log": octree_log}
_ID_NAMESPACE = uuid.UUID("6f1d0b0e-5a53-4c43-8f0e-7a1b6c1f2d11")


def import_text(text: str, file: str, device: str | None = None) -> Run:
    """The id derives from the content and options, so importing twice makes one run."""
    for name, importer in FORMATS.items():
        if importer.recognises(text):
            devices, results = importer.read(text)
            if device:
                devices["gpu0"].name = device
            return Run(
                format=1,
                id=str(uuid.uuid5(_ID_NAMESPACE, f"{device}\n{text}")),
                devices=devices,
                origin=Origin(format=name, file=file),
                results=results,
            )
    raise InputError(f"{file}: not a known format; known: {', '.join(FORMATS)}")
