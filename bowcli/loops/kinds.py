"""The types that a compiled loop works with.

Compiled, an array is only an address. So each has one exact type, and a loop neither slices arrays
nor asks their length. Its other parameters are numbers, and named tuples of all these.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, cast

import numpy as np

from bowcli.arrays.segments import Array

UInt8s: TypeAlias = Annotated[Array, "uint8"]
UInt16s: TypeAlias = Annotated[Array, "uint16"]
Int32s: TypeAlias = Annotated[Array, "int32"]
Int64s: TypeAlias = Annotated[Array, "int64"]
Float32s: TypeAlias = Annotated[Array, "float32"]
Float64s: TypeAlias = Annotated[Array, "float64"]
# The conversions that Numba knows, typed as the plain numbers that they stand for.
uint16 = cast(Callable[[Any], int], np.uint16)
int32 = cast(Callable[[Any], int], np.int32)
int64 = cast(Callable[[Any], int], np.int64)
float32 = cast(Callable[[Any], float], np.float32)
float64 = cast(Callable[[Any], float], np.float64)
