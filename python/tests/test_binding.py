"""Params, arrays, host functions, faults and specialising."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import oribi

ARRAYS = "param a[], b[][2], c[][][]; f(int i) { return a[i] + b[i][1] + c[1][i][2]; }"
CALLING = "extern g(a, b); f(x) { return x > 0 ? g(x, 10) : 0; }"


def test_threads_bind_their_own_params():
    kernel = oribi.compile("param t = 1, unused; param int n = 0; f(x) { return t * x + n; }")
    assert kernel.declarations == ("t", "n")
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda t: kernel.bind(t=np.float32(t), n=3)(np.full(50, 2.0))[-1], range(100))
    assert list(found) == [2 * t + 3 for t in range(100)]
    assert kernel(2) == 2


@pytest.mark.parametrize(
    ("values", "words"),
    [({"N": 1}, "did you mean `n`"), ({"n": 0.5}, "whole"), ({"n": [1]}, "an array"), ({"n": abs}, "a function")],
)
def test_what_does_not_fit_is_refused(values, words):
    kernel = oribi.compile("param int n; f() { return n; }")
    with pytest.raises(oribi.BindingError, match=words):
        kernel.bind(**values)
    with pytest.raises(oribi.BindingError, match="nothing is bound"):
        kernel()
    with pytest.raises(TypeError, match="`n` must be a real number"):
        kernel.bind(n="1")


def test_arrays_of_any_layout_are_bound():
    a, c = np.array([1.0, 2.0]), np.asfortranarray(100 * np.arange(12).reshape(2, 2, 3))
    kernel = oribi.compile(ARRAYS).bind(a=a, b=[[10, 20], [30, 40]], c=c)
    assert_array_equal(kernel([0, 1]), [821, 1142])
    a[1] = 5
    del a
    assert kernel(1) == 1145
    assert_array_equal(kernel.bind(a=np.ma.masked_equal([1, 2], 1))([0, 1]), [np.nan, 1142])


@pytest.mark.parametrize("wrap", [lambda function: function, oribi.Batch])
@pytest.mark.parametrize("threads", [1, 2])
def test_a_callable_sees_the_points_that_reach_it(wrap, threads):
    seen = []

    def difference(a, b):
        assert isinstance(a, np.ndarray if wrap is oribi.Batch else float)
        seen.extend(np.ravel(a))
        return a - b

    x = np.arange(-5000.0, 5000.0)
    kernel = oribi.compile(CALLING, threads=threads).bind(g=wrap(difference))
    assert_array_equal(kernel(x), np.where(x > 0, x - 10, 0))
    assert sorted(seen) == list(x[x > 0])
    assert kernel(3) == -7


def test_an_exception_ends_the_call():
    def interrupted(a, b):
        raise KeyboardInterrupt

    kernel = oribi.compile(CALLING)
    with pytest.raises(oribi.Error, match="`g` failed: ZeroDivisionError") as caught:
        kernel.bind(g=lambda a, b: a / 0)([1, 2])
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    with pytest.raises(KeyboardInterrupt):
        kernel.bind(g=interrupted)(1)
    for wrong in (lambda a, b: None, oribi.Batch(lambda a, b: [1, 2, 3])):
        with pytest.raises(oribi.Error, match="`g` failed"):
            kernel.bind(g=wrong)([1, 2])


@pytest.mark.parametrize("out", [np.empty((3, 40)), np.empty((40, 3)).T, np.empty((3, 50))[::-1, 45:5:-1]])
def test_a_fault_names_its_line_and_its_index(out):
    kernel = oribi.compile("const t[] = {5, 6};\nf(x) { return t[int(x)]; }")
    x = np.zeros((3, 40))
    x[1, 7] = 2
    with pytest.raises(oribi.FaultError, match=r"out of range, at point \(1, 7\)") as caught:
        kernel(x, out=out)
    assert (caught.value.point, caught.value.diagnostics[0].line) == ((1, 7), 2)
    assert_array_equal(out, np.where(x == 0, 5, np.nan))


def test_the_options_of_loops_and_floats():
    kernel = oribi.compile("f(x) { while (x > 1) x--; return x / 3; }", precision="f32", iteration_limit=9)
    assert (kernel.precision, kernel(10)) == ("f32", float(np.float32(1 / 3)))
    with pytest.raises(oribi.Error, match="iteration limit, at point 1"):
        kernel([10, 11])


def test_values_are_fixed_and_pickles_keep_them():
    w = np.array([10.0, 20.0])
    text = "param a = 2, w[]; extern g(x); f(t, x) { return a * g(t) + w[int(x)]; }"
    kernel = oribi.compile(text).bind(w=w, g=abs, a=7)
    some = kernel.specialise("w", t=-0.5).bind(a=4)
    every = some.specialise()
    w[:] = 0
    for copy in (lambda same: same, lambda original: pickle.loads(pickle.dumps(original))):
        assert (copy(kernel)(1, 1), copy(some).bind(a=6)(1), copy(every)(x=1)) == (7, 23, 22)
        with pytest.raises(oribi.BindingError, match="`a` is fixed"):
            copy(every).bind(a=1)
