"""Arguments, layouts and results. NumPy is the reference: this arithmetic is exact in both."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import oribi

line = oribi.compile("line(x, y) { return 2 * x + y; }")
both = oribi.compile("both(x, y) -> (sum, difference) { sum = x + y; difference = x - y; }")


def same(found, expected):
    assert_array_equal(found, np.asarray(expected, dtype=float), strict=True)


def test_arguments_go_by_position_or_by_name():
    x = np.array([1.0, 2.0])
    for result in (line(x, 10), line(x, y=10), line(y=10, x=x), line([1, 2], (10,), out=None)):
        same(result, [12, 14])


@pytest.mark.parametrize("one", [1, 1.0, True, np.float32(1), np.uint8(1), np.array(1.0)])
def test_scalars_give_floats(one):
    assert type(line(one, 0.5)) is float
    assert line(one, 0.5) == 2.5
    assert both(5, one) == {"sum": 6, "difference": 4}


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "i8", "u8", "f2", "f4", "g", ">f8", ">f4", ">i4"])
def test_any_real_type_is_taken(dtype):
    same(line(np.arange(100).astype(dtype), 1), 2 * np.arange(100) + 1)


def test_named_outputs_are_a_dict_even_if_there_is_one():
    result = both(np.array([5, 7]), 3)
    assert list(result) == ["sum", "difference"]
    same(result["difference"], [2, 4])
    assert oribi.compile("mu(x) -> (mu) { mu = x; }")(1) == {"mu": 1}


def laid_out(rng, shape, dtype):
    """A random array whose axes are permuted, stepped and reversed at random, and perhaps unaligned."""
    steps = rng.choice([1, 1, 1, -1, 2, -3], len(shape))
    order = rng.permutation(len(shape))
    lengths = [shape[axis] * abs(steps[axis]) for axis in order]
    offset = rng.choice([0, 0, 1])
    memory = np.zeros(int(np.prod(lengths)) * np.dtype(dtype).itemsize + offset, np.uint8)
    whole = memory[offset:].view(dtype).reshape(lengths).transpose(np.argsort(order))
    array = whole[(*(slice(None, None, step) for step in steps), ...)]
    array[...] = rng.integers(-1000, 1000, shape)
    return array


def test_any_layouts_broadcast_as_in_numpy():
    rng = np.random.default_rng(1)
    for _ in range(1500):
        shape = tuple(rng.choice([0, 1, 2, 3, 5, 40], rng.integers(1, 4), p=[0.03, 0.17, 0.2, 0.2, 0.2, 0.2]))
        shapes = [[n if rng.random() < 0.8 else 1 for n in shape[rng.choice([0, 0, 1]) :]] for _ in "xy"]
        x, y = (laid_out(rng, each, rng.choice(["f8", "f4"])) for each in shapes)
        expected = 2 * x.astype(float) + y
        same(np.asarray(line(x, y)), expected)
        out = laid_out(rng, shape, rng.choice(["f8", "f4"]))
        assert line(x, y, out=out) is out
        same(out.astype(float), np.broadcast_to(expected, shape))


def test_results_follow_the_order_of_the_input():
    x = np.arange(12.0).reshape(3, 4)
    assert line(x, 1).flags.c_contiguous
    assert line(1, x.T).flags.f_contiguous


def test_fields_of_records_are_read_and_written():
    nodes = np.array([(1, 10, 0), (2, 20, 0)], dtype=[("x", "f8"), ("y", "f4"), ("z", "f8")])
    line(nodes["x"], nodes["y"], out=nodes["z"])
    assert nodes.tolist() == [(1, 10, 12), (2, 20, 24)]


@pytest.mark.parametrize(
    "views",
    [
        lambda a: (a, a),
        lambda a: (a.T, a),
        lambda a: (a[0], a),
        lambda a: (a[::-1], a),
        lambda a: (a[:-1, :-1], a[1:, 1:]),
        lambda a: (a.ravel()[:-1], a.ravel()[1:]),
        lambda a: (a[0, 0, ...], a),
    ],
)
def test_outputs_may_overlap_inputs(views):
    x, out = views(np.arange(2500.0).reshape(50, 50))
    expected = np.broadcast_to(2 * x + 1, out.shape)
    same(line(x, 1, out=out), expected)


def test_out_takes_a_dict_or_a_tuple():
    a, b = np.zeros(2), np.zeros(2)
    result = both([5, 7], 3, out={"difference": b})
    assert result["difference"] is b
    same(result["sum"], [8, 10])
    both(1, 2, out=(a, b))
    same([a, b], [[3, 3], [-1, -1]])
    assert both(0, 0, out=[None, a])["difference"] is a


def test_masked_points_stay_masked():
    step = oribi.compile("step(x, y) { return x > y ? 1 : 0; }")
    x = np.ma.masked_array([1, 9999, -1], [False, True, False])
    result = step(x, np.zeros((2, 1)))
    assert result.tolist() == [[1, None, 0]] * 2
    same(step(x, 0, out=np.zeros(3)), [1, np.nan, 0])
    assert step(1, 0, out=result).tolist() == [[1, 1, 1]] * 2


def test_the_number_of_parameters_is_not_limited():
    names = [f"p{i}" for i in range(700)]
    total = oribi.compile(f"f({', '.join(names)}) {{ return {' + '.join(names)}; }}")
    same(total(*np.ones((700, 3))), [700] * 3)
    same(oribi.compile("f() { return 4; }")(out=np.zeros(2)), [4, 4])


def test_a_parameter_may_have_any_name():
    odd = oribi.compile("f(out, self, lambda) { return out + 10 * self + 100 * lambda; }")
    assert odd(1, **{"self": 2, "lambda": 3}) == 321
    with pytest.raises(TypeError, match="`out` has no value; give it by position"):
        odd(**{"out": np.ones(1), "self": 2, "lambda": 3})


three = np.zeros(3)
repeated = np.lib.stride_tricks.as_strided(three, (3,), (0,))


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: line(1), TypeError, "line(x, y): the parameter `y` has no value"),
        (lambda: line(1, 2, 3), TypeError, "too many arguments"),
        (lambda: line(1, 2, x=3), TypeError, "`x` is given twice"),
        (lambda: line(1, z=3), TypeError, "there is no parameter `z`"),
        (lambda: line(1, None), TypeError, "`y` must be a real number or an array of them, not NoneType"),
        (lambda: line("1", 2), TypeError, "not str"),
        (lambda: line(three + 1j, 2), TypeError, "not an array of complex128"),
        (lambda: line(three, np.ones(2)), ValueError, "`y` has the shape (2,), which does not broadcast with (3,)"),
        (lambda: line(three, 1, out=np.ones(1)), ValueError, "has the shape (1,), but the result has (3,)"),
        (lambda: line(1, 1, out=np.ones(3, int)), TypeError, "float64 or float32, not an array of int64"),
        (lambda: line(1, 1, out=5), TypeError, "not int"),
        (lambda: line(1, 1, out=np.frombuffer(bytes(8))), ValueError, "is read-only"),
        (lambda: line(1, 1, out=repeated), ValueError, "is broadcast"),
        (lambda: both(1, 1, out=three), TypeError, "the outputs are (sum, difference), but `out` has 1"),
        (lambda: both(1, 1, out={"summ": three}), TypeError, "did you mean `sum`"),
        (lambda: both(1, 1, out=(three, three)), ValueError, "shares memory with another output"),
    ],
)
def test_misuse_is_explained(call, kind, message):
    with pytest.raises(kind) as raised:
        call()
    assert message in str(raised.value)
