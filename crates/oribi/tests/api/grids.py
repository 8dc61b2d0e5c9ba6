"""Has the NetCDF library write the files of grids.rs. Each field is x + 2y + 3z plus a number."""

from pathlib import Path

import netCDF4
import numpy as np

NODES = 64
z, y, x = np.indices((NODES,) * 3)
plane = x + 2 * y + 3 * z

with netCDF4.Dataset("crust.nc", "w") as file:
    for name in ["x", "y", "z", "latitude", "longitude"]:
        file.createDimension(name, NODES)
    file.createDimension("time", 1)
    nodes = np.empty(plane.shape, [("rho", "f4"), ("mu", "f4")])
    nodes["rho"], nodes["mu"] = plane, plane + 1
    space = ("z", "y", "x")
    file.createVariable("data", file.createCompoundType(nodes.dtype, "node"), space)[:] = nodes
    file.createVariable("vp", "f4", space)[:] = plane + 2
    file.createVariable("vs", "f4", space, chunksizes=(24, 24, 24))[:] = plane + 3
    file.createVariable("sea", "i2", ("time", "latitude", "longitude"))[:] = plane[:1]

Path("cut.nc").write_bytes(Path("crust.nc").read_bytes()[:100_000])
