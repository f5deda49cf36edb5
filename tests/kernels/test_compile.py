import re

import pytest

from tests.kernels.nvrtc import compile_errors
from tests.support import ROOT
from warpboard.kernels.cuda_source import claimed_targets, read_source

BUILDS = [
    pytest.param(path, target, build.split(), id=f"{path.relative_to(ROOT)} {target} {build}")
    for folder in ("kernels", "worker", "docs", "benchmarks")
    for path in sorted((ROOT / folder).rglob("*.cu"))
    for target in claimed_targets(path)
    for build in re.findall(r"^// build: (.+)$", path.read_text(), re.MULTILINE) or [""]
]


@pytest.mark.parametrize(("path", "target", "macros"), BUILDS)
def test_each_kernel_compiles_for_its_targets(path, target, macros):
    errors = compile_errors(read_source(path), target, macros)
    assert errors is None, errors


def test_an_instruction_that_the_target_lacks_is_an_error():
    source = 'extern "C" __global__ void f() { asm volatile("cp.async.commit_group;"); }'
    assert "sm_80" in compile_errors(source, "sm_70")
