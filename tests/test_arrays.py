"""The array primitives, against Python's own dict, sorted and repr."""

import random

import numpy as np
import pytest

from bowcli.arrays.hash_tables import MISSING, KeyTable, StringTable
from bowcli.arrays.numbers import number_strings
from bowcli.arrays.ordering import distinct
from bowcli.arrays.segments import sort_each, stable_order
from bowcli.arrays.strings import Strings
from bowcli.arrays.threads import Lazy


def random_strings(rng, number):
    prefixes = ["", "a", "prefix-", "x" * 8, "y" * 31, "é" * 60]
    return [
        rng.choice(prefixes) + "".join(rng.choices("ab我", k=rng.randint(0, 9)))
        for _ in range(number)
    ]


@pytest.mark.parametrize("seed", range(4))
def test_string_table_acts_as_a_dict(seed):
    rng, table, known = random.Random(seed), StringTable(), {"": 0}
    for size in (0, 1, 50, 20_000, 3000):
        strings = random_strings(rng, size)
        found = table.ids(Strings.of(strings), add=False).tolist()
        assert found == [known.get(string, MISSING) for string in strings]
        for string, id in zip(strings, table.ids(Strings.of(strings)).tolist(), strict=True):
            assert known.setdefault(string, id) == id
    assert table.strings().tolist() == sorted(known, key=known.get)


@pytest.mark.parametrize("words", [1, 2, 4, 8])
@pytest.mark.parametrize("shift", [0, 8, 16, 21, 32, 42, 47])
def test_regular_keys_do_not_cluster(words, shift, monkeypatch):
    keys = np.zeros((50_000, words), np.uint64)
    keys[:, -1] = np.arange(1, 50_001, dtype=np.uint64) << shift
    table, probes, step = KeyTable(words), [], KeyTable._next
    ids = table.ids(keys)
    monkeypatch.setattr(KeyTable, "_next", lambda t, s, n: probes.append(len(s)) or step(t, s, n))
    assert np.array_equal(table.ids(keys), ids)
    assert np.array_equal(table.keys[ids], keys)
    assert sum(probes) < len(keys)
    assert len(probes) < 30


@pytest.mark.parametrize("size", [0, 1, 150, 5000])
@pytest.mark.parametrize("presorted", [False, True])
def test_distinct_sorts_by_code_point(size, presorted):
    strings = random_strings(random.Random(size), size)
    ordered, places = distinct(Strings.of(strings), presorted=presorted)
    assert ordered.tolist() == sorted(set(strings))
    assert ordered[places].tolist() == strings


def test_floats_are_short_and_read_back_the_same():
    values = (10 ** np.random.default_rng(0).uniform(-30, 30, 20_000)).astype(np.float32)
    assert np.array_equal(
        np.array(number_strings(values).tolist(), float).astype(np.float32), values
    )
    plain = np.array([0, 1, 0.1, -0.9, 2**0.5], np.float32)
    assert number_strings(plain).tolist() == ["0.0", "1.0", "0.1", "-0.9", "1.4142135"]


def test_blocks_that_stream_refuse_a_second_pass():
    blocks = Lazy(iter([1, 2]))
    assert list(blocks.map(str)) == ["1", "2"]
    with pytest.raises(RuntimeError):
        list(blocks)


@pytest.mark.parametrize("seed", range(20))
def test_sorting_within_segments_equals_one_sort(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([0, 1, 50, 127, 128, 129, 700], 3 * seed)
    keys = np.repeat(np.arange(len(sizes)) * 1000, sizes) + rng.integers(0, 1000, sizes.sum())
    expected = np.sort(keys)
    sort_each(keys, sizes)
    assert np.array_equal(keys, expected)


def test_weights_have_as_few_digits_as_numpy_gives_them():
    values = 10 ** np.random.default_rng(0).uniform(-9, 6, 20_000)
    values = np.array([*values, *(f"{value:.3g}" for value in values)], np.float32)
    assert list(map(float, number_strings(values).tolist())) == list(map(float, map(str, values)))


def test_many_weights_are_spelled_as_a_few_are():
    rng = np.random.default_rng(0)
    values = np.r_[rng.random(30_000) ** 3, rng.random(999).round(3), 0, 1, 0.001, -0.5, 7e9]
    values = values.astype(np.float32)
    spelled = number_strings(values).tolist()
    assert spelled == [
        own for few in np.array_split(values, 9) for own in number_strings(few).tolist()
    ]
    assert np.array_equal(np.array(spelled, np.float32), values)


@pytest.mark.parametrize(
    ("bits", "dtype"), [(9, "i4"), (32, "u4"), (51, "i8"), (63, "i8"), (64, "u8")]
)
def test_stable_order_agrees_with_sorted(bits, dtype):
    rng = random.Random(bits)
    some = [rng.getrandbits(bits) for _ in range(300)]
    keys = [rng.choice(some) ^ rng.getrandbits(2) for _ in range(20_000)]
    assert stable_order(np.array(keys, dtype)).tolist() == sorted(
        range(20_000), key=keys.__getitem__
    )
