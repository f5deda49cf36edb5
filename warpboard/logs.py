"""The server's and the worker's log: a JSON object a line, on standard error."""

import json
import logging
from datetime import datetime, timezone

_LOGGER = logging.getLogger("warpboard")


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": datetime.fromtimestamp(record.created, timezone.utc).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage().strip(),
            **getattr(record, "facts", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)


def configure(verbose: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    _LOGGER.setLevel(logging.INFO if verbose else logging.WARNING)


def event(name: str, level: int = logging.INFO, /, **facts: object) -> None:
    _LOGGER.log(level, name, extra={"facts": facts})
