"""The log of xuyanwen2012/ppl-ultimate: seven octree stages over grid sizes."""

import re

from ..document import UNKNOWN_DEVICE, Device, Metric, Result, Work

POINTS = 1920 * 1080
_ROW = re.compile(r"^(BM_GPU_(\w+)/GridSize:(\d+)\S*)\s+([\d.]+) (ns|us|ms|s)\b", re.MULTILINE)
_PER_SECOND = {"ns": 1e9, "us": 1e6, "ms": 1e3, "s": 1}


def recognises(text: str) -> bool:
    return bool(_ROW.search(text))


def read(text: str) -> tuple[dict[str, Device], list[Result]]:
    name = re.search(r"^Device name: (.+)$", text, re.MULTILINE)
    sm_count = re.search(r"^Number of multiprocessors: (\d+)", text, re.MULTILINE)
    device = Device(
        name=name[1].strip() if name else UNKNOWN_DEVICE,
        kind="gpu",
        properties={"sm_count": int(sm_count[1])} if sm_count else None,
    )
    results = [
        Result(
            suite="octree",
            benchmark=re.sub(r"(?<!^)(?=[A-Z])", "_", stage).lower(),
            variant="cuda",
            params={"n": POINTS, "points": "uniform", "grid_size": int(grid_size)},
            device="gpu0",
            work=Work(items=POINTS),
            metrics={"time": Metric(unit="s", value=float(time) / _PER_SECOND[unit])},
            original_name=original,
        )
        for original, stage, grid_size, time, unit in _ROW.findall(text)
    ]
    return {"gpu0": device}, results
