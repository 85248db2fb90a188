"""Trains the SVMs of many classes in one pass over the rows, where liblinear takes one each.

It is the same problem, solved by the dual coordinate descent of Hsieh and others (2008), but in
float32 and only roughly. That is enough to judge a model.
"""

from typing import Any, NamedTuple

import numpy as np

from bowcli.arrays.segments import Array, reduce_each
from bowcli.loops.kinds import Float32s, Int32s, Int64s, float32, int64
from bowcli.loops.machine_code import compiled

LANES = 16  # classes at a time; for fewer, the compiler would not use vector instructions
MOST_PASSES = 1000


class Problem(NamedTuple):
    size: int
    bounds: Int64s
    columns: Int32s
    values: Float32s
    squares: Float32s  # each row's sum of squares, plus 1 for the intercept
    signs: Float32s  # by row and lane: 1 for the lane's class, or else -1
    softness: Float32s  # by row and lane: 1 / (2 c)


class Solution(NamedTuple):
    weights: Float32s  # by column and lane
    intercepts: Float32s
    multipliers: Float32s  # by row and lane
    slopes: Float32s  # likewise, as the last pass found them; all are zero at the optimum


def descend(problem: Problem, order: Int64s, solution: Solution, lanes: Float32s) -> int:
    """One pass. `lanes` is room for a row's margins, and then for its steps."""
    weights = solution.weights
    for turn in range(problem.size):
        row = order[turn]
        start, stop, is_moving = problem.bounds[row], problem.bounds[row + 1], False
        for lane in range(LANES):
            lanes[lane] = solution.intercepts[lane]
        for place in range(start, stop):
            first, value = int64(problem.columns[place]) * LANES, problem.values[place]
            for lane in range(LANES):
                lanes[lane] += weights[first + lane] * value
        for lane in range(LANES):
            own = row * LANES + lane
            sign, softness = problem.signs[own], problem.softness[own]
            old = solution.multipliers[own]
            slope = sign * lanes[lane] - float32(1) + softness * old
            new = max(old - slope / (problem.squares[row] + softness), float32(0))
            solution.slopes[own] = slope if old > 0 or slope < 0 else float32(0)
            solution.multipliers[own], lanes[lane] = new, (new - old) * sign
            solution.intercepts[lane] += lanes[lane]
            is_moving |= new != old
        for place in range(start, stop if is_moving else start):
            first, value = int64(problem.columns[place]) * LANES, problem.values[place]
            for lane in range(LANES):
                weights[first + lane] += lanes[lane] * value
    return 0


LOOPS = (descend,)


def one_against_the_rest(
    matrix: Any, classes: Array, c: float, class_weights: Array, tolerance: float
) -> tuple[Array, Array]:
    """Each class's coefficients and intercept. As in liblinear, only its own rows are weighted."""
    (rows, width), rng = matrix.shape, np.random.default_rng(0)
    values, bounds = matrix.data.astype(np.float32), matrix.indptr.astype(np.int64)
    squares = reduce_each(np.add, values * values, np.diff(bounds)) + np.float32(1)
    cells = bounds, matrix.indices.astype(np.int32, copy=False), values, squares
    coefficients, intercepts = [], []
    for first in range(0, len(class_weights), LANES):
        is_own = classes[:, None] == first + np.arange(LANES)
        softness = 1 / (2 * c * np.where(is_own, class_weights[classes, None], 1))
        problem = Problem(rows, *cells, np.where(is_own, 1, -1).astype("f4"), softness.astype("f4"))
        solution = Solution(*map(_zeros, (width, 1, rows, rows)))
        for _ in range(MOST_PASSES):
            compiled(descend)(problem, rng.permutation(rows), solution, _zeros(1))
            if np.ptp(solution.slopes, axis=0).max() <= tolerance:
                break
        coefficients.append(solution.weights.T)
        intercepts.append(solution.intercepts[0])
    wanted = slice(len(class_weights))
    return np.concatenate(coefficients)[wanted], np.concatenate(intercepts, dtype=float)[wanted]


def _zeros(rows: int) -> Array:
    """Each row of lanes fills one line of the processor's cache."""
    room = np.zeros((rows + 1) * LANES, np.float32)
    start = -room.ctypes.data % 64 // room.itemsize
    return room[start : start + rows * LANES].reshape(rows, LANES)
