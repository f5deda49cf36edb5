"""The suite's element types, and their names in the kernels."""

C_TYPES = {"float64": "double", "float32": "float", "int32": "int", "int64": "i64"}
