"""Measure GPU kernels, keep every result, and compare kernels, sizes, devices and commits."""

from .bench import Bench, Call
from .errors import InputError, Skip
from .measurement import Measurement, measure
from .suite import Suite, extend

__all__ = ["Bench", "Call", "InputError", "Measurement", "Skip", "Suite", "extend", "measure"]
