"""Writes the tests' files into the present folder, with the real NetCDF library."""

import netCDF4
import numpy as np

AXES = {"z": [-9, -4, -2, -1, 0], "y": np.arange(20, 0, -1), "x": np.arange(37) / 2}
DIMENSIONS = tuple(AXES)
Z, Y, X = np.meshgrid(*AXES.values(), indexing="ij")
PLANE = 2 * X + Y - 3 * Z


def create(name, form="NETCDF4", unlimited=None):
    file = netCDF4.Dataset(name, "w", format=form)
    for axis, nodes in AXES.items():
        file.createDimension(axis, None if axis == unlimited else len(nodes))
        file.createVariable(axis, "f4", axis)[:] = nodes
    return file


def add(file, name, kind, values, attributes=(), **storage):
    variable = file.createVariable(name, kind, DIMENSIONS, **storage)
    variable.set_auto_maskandscale(False)
    variable.setncatts(dict(attributes))
    variable[:] = values


def with_hole(values, hole):
    return np.where((X == 1) & (Y == 2) & (Z == -4), hole, values)


def add_conventions(file):
    packing = {"scale_factor": 0.25, "add_offset": 100.0}
    add(file, "packed", "i2", with_hole((PLANE - 100) * 4, -999), packing, fill_value=-999)
    add(file, "missing", "f4", with_hole(PLANE, 1e20), {"missing_value": np.float32(1e20)})
    add(file, "default", "f4", with_hole(PLANE, netCDF4.default_fillvals["f4"]))
    unsigned = with_hole(PLANE + 100, 255).astype("u1").view("i1")
    add(file, "unsigned", "i1", unsigned, {"_Unsigned": "true", "add_offset": -100}, fill_value=-1)


for form in ["3_CLASSIC", "3_64BIT_OFFSET", "3_64BIT_DATA", "4_CLASSIC", "4"]:
    for unlimited in [None, "z"]:
        with create(f"{form}_{unlimited}.nc", f"NETCDF{form}", unlimited) as file:
            for kind in ["i1", "i2", "i4", "f4", "f8"]:
                add(file, kind, kind, PLANE)
            add_conventions(file)

with create("modern.nc") as file:
    for kind in ["u1", "u2", "u4", "u8", "i8"]:
        add(file, kind, kind, PLANE)
    add(file, "big_endian", ">f8", PLANE, endian="big")
    add(file, "deflated", "f4", PLANE, zlib=True, chunksizes=(2, 7, 16))
    add(file, "checked", "i2", PLANE, zlib=True, shuffle=False, fletcher32=True)
    add(file, "tiny_chunks", "f8", PLANE, chunksizes=(1, 1, 3))
    add(file.createGroup("crust").createGroup("upper"), "vs", "f4", PLANE)
    file.createVariable("unwritten", "f4", DIMENSIONS, contiguous=True)
    file.createVariable("unwritten_chunks", "f4", DIMENSIONS, chunksizes=(1, 5, 5))[0, :5, :5] = 1

    for name, members, storage in [
        ("floats", [("rho", "f4"), ("mu", "f4"), ("lambda", "f4")], {}),
        ("mixed", [("rho", "i2"), ("mu", "f8"), ("lambda", "f4")], {"zlib": True}),
    ]:
        element = np.dtype(members, align=True)
        values = np.zeros(PLANE.shape, element)
        for number, member in enumerate(element.names):
            values[member] = PLANE + 1000 * number
        add(file, name, file.createCompoundType(element, f"{name}_type"), values, **storage)

    file.createVariable("text", "S1", "x")
    file.createVariable("scalar", "f4")
    add(file, "badly_scaled", "f4", PLANE, {"scale_factor": "two"})
    for name, length in [("empty", None), ("long", 1 << 31), ("wide", 1 << 20), ("bare", 3)]:
        file.createDimension(name, length)
    file.createVariable("no_records", "f4", "empty")
    file.createVariable("too_long", "f4", "long", chunksizes=(9,))
    file.createVariable("too_many", "f4", ("wide",) * 3, chunksizes=(9,) * 3)
    file.createVariable("five", "f4", ("bare",) * 5)
    file.createVariable("counted", "f4", "bare")[:] = [10, 20, 40]
    file.createDimension("tenths", 3)
    file.createVariable("tenths", "f4", "tenths")[:] = [0.1, 0.4, 0.7]

with netCDF4.Dataset("large.nc", "w") as file:
    shape = (96, 128, 160)
    for axis, length in zip(DIMENSIONS, shape):
        file.createDimension(axis, length)
    z, y, x = np.indices(shape)
    add(file, "plain", "f4", x + 200 * y + 30000 * z, contiguous=True)
    add(file, "deflated", "f4", x + 200 * y + 30000 * z, zlib=True, chunksizes=(24, 50, 60))

with netCDF4.Dataset("larger.nc", "w") as file:
    shape = (5 * 96, 128, 160)
    for axis, length in zip(DIMENSIONS, shape):
        file.createDimension(axis, length)
    z, y, x = np.indices(shape, sparse=True)
    add(file, "plain", "f4", x + 200 * y + 30000 * z, contiguous=True)
