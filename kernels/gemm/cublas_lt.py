"""The `hgemm` baseline: the fastest of the kernels that cuBLASLt suggests, which is not always its first."""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_int, c_int64, c_size_t, c_uint64, c_void_p
from functools import cache, partial
from typing import Any

import numpy as np

from warpboard import Bench, Call

from .problems import HalfProblem

SUGGESTIONS = 3
WORKSPACE_BYTES = 32 * 2**20
MAX_WORKSPACE_ATTRIBUTE = 1
# sizeof(cublasLtMatmulHeuristicResult_t), which starts with the algorithm.
SUGGESTION_BYTES = 96


@cache
def _library() -> ctypes.CDLL:
    """CuPy has no binding for it, but loads it with cuBLAS."""
    from cupy.cuda import Device, cublas

    return ctypes.CDLL(f"libcublasLt.so.{cublas.getVersion(Device().cublas_handle) // 10_000}")


def _call(function: str, *arguments: Any) -> None:
    if status := getattr(_library(), f"cublasLt{function}")(*arguments):
        raise RuntimeError(f"cublasLt{function} failed with status {status}")


@cache
def _create(kind: str, *arguments: int) -> c_void_p:
    """A descriptor, which lasts as long as the process. Passing 64 bits suits its 32-bit arguments too."""
    made = c_void_p()
    _call(f"{kind}Create", byref(made), *map(c_int64, arguments))
    return made


def suggested_calls(problem: HalfProblem) -> list[Callable[[], Any]]:
    import cupy
    from cupy.cuda import cublas, runtime

    # cuBLAS is column-major, so it is asked for the transpose, B'A'.
    b, a, c, d = problem.b, problem.a, problem.c, cupy.empty_like(problem.c)
    layouts = [_create("MatrixLayout", runtime.CUDA_R_16F, *x.shape[::-1], x.shape[1]) for x in (b, a, c, d)]
    bits = 16 if problem.half_sums else 32
    types = getattr(cublas, f"CUBLAS_COMPUTE_{bits}F"), getattr(runtime, f"CUDA_R_{bits}F")
    product = _create(""), _create("MatmulDesc", *types)
    alpha, beta = (np.array(scalar, f"float{bits}").ctypes for scalar in (problem.alpha, problem.beta))

    workspace, preference = cupy.empty(WORKSPACE_BYTES, np.uint8), _create("MatmulPreference")
    limit = byref(c_uint64(WORKSPACE_BYTES)), c_size_t(8)
    _call("MatmulPreferenceSetAttribute", preference, MAX_WORKSPACE_ATTRIBUTE, *limit)
    suggestions, count = (ctypes.c_char * SUGGESTION_BYTES * SUGGESTIONS)(), c_int()
    _call("MatmulAlgoGetHeuristic", *product, *layouts, preference, SUGGESTIONS, suggestions, byref(count))

    def run(algorithm: Any) -> Any:
        of_b, of_a, of_c, of_d = zip((c_void_p(x.data.ptr) for x in (b, a, c, d)), layouts, strict=True)
        space = c_void_p(workspace.data.ptr), c_size_t(WORKSPACE_BYTES)
        stream = c_void_p(cupy.cuda.get_current_stream().ptr)
        _call("Matmul", *product, alpha, *of_b, *of_a, beta, *of_c, *of_d, algorithm, *space, stream)
        return d

    return [partial(run, suggestions[index]) for index in range(count.value)]


def fastest_call(bench: Bench, problem: HalfProblem) -> Call:
    calls = suggested_calls(problem)
    seconds = [0.0] * len(calls)
    # There and back, so that a GPU that is heating up favours none.
    for index in (*range(len(calls)), *reversed(range(len(calls)))):
        seconds[index] += bench.time(calls[index])
    best = seconds.index(min(seconds))
    return Call(calls[best], info={"suggestion": best + 1})
