"""Names the extra that installs the right CuPy here. The Makefile runs it before anything is installed."""

import shutil
import subprocess
from pathlib import Path

FIRST_CUDA13_DRIVER = 580
FIRST_CUDA13_CAPABILITY = 7.5
JETSON_RELEASE = Path("/etc/nv_tegra_release")


def extra_for(nvidia_smi_rows: str) -> str:
    """Choose by capability as well as driver: a V100's driver offers CUDA 13, which cannot compile for it."""
    gpus = [row.split(",") for row in nvidia_smi_rows.splitlines() if row.strip()]
    if not gpus:
        return ""
    current = all(
        float(capability) >= FIRST_CUDA13_CAPABILITY and int(driver.split(".")[0]) >= FIRST_CUDA13_DRIVER
        for capability, driver in gpus
    )
    return "cuda13" if current else "cuda12"


def cuda_extra() -> str:
    if JETSON_RELEASE.exists():
        return "cuda12"
    if not shutil.which("nvidia-smi"):
        return ""
    query = ["nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    return extra_for(answer.stdout) if answer.returncode == 0 else ""


if __name__ == "__main__":
    print(cuda_extra())
