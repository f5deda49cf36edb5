"""Moments as the database keeps them: microseconds since 1970."""

from datetime import datetime, timedelta, timezone

SECOND = 1_000_000
_MICROSECOND = timedelta(microseconds=1)
_NAIVE_EPOCH = datetime(1970, 1, 1)
_EPOCH = _NAIVE_EPOCH.replace(tzinfo=timezone.utc)


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def now() -> int:
    return to_micros(datetime.now(timezone.utc))


def to_iso(micros: int) -> str:
    return (_NAIVE_EPOCH + micros * _MICROSECOND).isoformat() + "Z"
