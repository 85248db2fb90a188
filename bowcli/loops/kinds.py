"""The types that a compiled loop works with.

Compiled, an array is only an address. So each has one exact type, and a loop neither slices arrays
nor asks their length. Its other parameters are numbers, and named tuples of all these.
"""

from collections.abc import Callable
from typing import Annotated, Any, cast

import numpy as np

from bowcli.arrays.segments import Array

type UInt8s = Annotated[Array, "uint8"]
type UInt16s = Annotated[Array, "uint16"]
type Int32s = Annotated[Array, "int32"]
type Int64s = Annotated[Array, "int64"]
type Float32s = Annotated[Array, "float32"]
type Float64s = Annotated[Array, "float64"]
# The conversions that Numba knows, typed as the plain numbers that they stand for.
uint16 = cast(Callable[[Any], int], np.uint16)
int32 = cast(Callable[[Any], int], np.int32)
int64 = cast(Callable[[Any], int], np.int64)
float32 = cast(Callable[[Any], float], np.float32)
float64 = cast(Callable[[Any], float], np.float64)
