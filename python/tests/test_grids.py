import pickle

import numpy as np
import pytest

import oribi

TEXT = "grid g(x, y); f(x, y) { return g(x, y); }"
AXES = ([0, 100], [50, 10, 0])
ROWS = np.array([[50, 10, 0], [250, 210, 200]])


@pytest.mark.parametrize("dtype", ["f8", "f4", ">f8", "i2"])
@pytest.mark.parametrize("order", "CF")
def test_a_grid_of_any_type_and_layout_is_bound_and_pickled(dtype, order):
    values = ROWS.astype(dtype, order=order)
    kernel = oribi.compile(TEXT).bind(g=oribi.Grid(AXES, values))
    values[:] = 0
    assert kernel(25, [30, 5]).tolist() == [80, 55]
    assert pickle.loads(pickle.dumps(kernel))(25, 30) == 80
    assert (kernel.grid_bytes, kernel.grid_reads) == (0, 0)


def test_a_read_only_array_is_used_in_place():
    values = np.broadcast_to(np.array([0.0, 10.0, 50.0])[::-1], (2, 3))
    grid = oribi.Grid(AXES, values)
    assert grid.values is values
    assert oribi.compile(TEXT).bind(g=grid)(25, 30) == 30


def test_masked_values_are_nan():
    kernel = oribi.compile(TEXT).bind(g=oribi.Grid(AXES, np.ma.masked_equal(ROWS, 200)))
    np.testing.assert_equal(kernel(25, [30, 5]), [80, np.nan])


def test_values_must_fit_their_axes():
    with pytest.raises(oribi.BindingError, match=r"shape \[3, 2\], but axes of \[2, 3\]"):
        oribi.compile(TEXT).bind(g=oribi.Grid(AXES, ROWS.T))
