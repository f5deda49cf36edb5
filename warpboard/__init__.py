"""Measure GPU kernels, keep every result, and compare kernels, sizes, devices and commits."""

from .bench import Bench, Call
from .errors import InputError, Skip
from .suite import Suite, extend

__all__ = ["Bench", "Call", "InputError", "Skip", "Suite", "extend"]
