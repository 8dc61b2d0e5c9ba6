"""Threads, processes, Dask and xarray."""

import multiprocessing
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import dask.array
import numpy as np
import pytest
import xarray
from numpy.testing import assert_array_equal

import oribi

wave = oribi.compile("wave(x) { return exp(sin(x)); }")
x = np.arange(1000) / 64


def test_a_pickle_needs_neither_the_file_nor_the_environment(tmp_path, monkeypatch):
    path = tmp_path / "both.oribi"
    path.write_text("f() { return 1; } both(x) -> (a, b) { a = x; b = 2 * x; }")
    stored = pickle.dumps(oribi.load(path, "both", outputs="b"))
    path.unlink()
    monkeypatch.setenv("ORIBI_OPTIONS", "math=fast")
    kernel = pickle.loads(stored)
    assert (kernel(3), kernel.math) == ({"b": 6}, "strict")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert_array_equal(np.concatenate(pool.map(wave, np.split(x, 4))), wave(x))


def test_threads_share_a_kernel():
    with ThreadPoolExecutor(8) as pool:
        assert_array_equal(np.concatenate(list(pool.map(wave, np.split(x, 50)))), wave(x))
    many = np.tile(x, 300)
    assert_array_equal(oribi.compile("wave(x) { return exp(sin(x)); }", threads=3)(many), wave(many))


def test_a_call_releases_the_gil():
    # With this interval the interpreter never takes the lock from a thread, so the other one can run
    # only during a call.
    interval = sys.getswitchinterval()
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    many = np.tile(x, 100)
    out = np.empty_like(many)
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(wave(many, out=out) is out and ran.is_set() for _ in range(10_000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_dask():
    lazy = dask.array.from_array(x, chunks=300).map_blocks(wave)
    assert lazy.name.startswith("wave-")
    assert_array_equal(lazy.compute(), wave(x))


@pytest.mark.parametrize("chunks", [None, 2])
def test_xarray(chunks):
    line = oribi.compile("line(x, y) { return 2 * x + y; }")
    a, b = xarray.DataArray([1, 2, 3], dims="x"), xarray.DataArray([10.0, 20.0], dims="y")
    result = xarray.apply_ufunc(line, a.chunk(chunks) if chunks else a, b, dask="parallelized")
    xarray.testing.assert_identical(result.compute(), 2 * a + b)
