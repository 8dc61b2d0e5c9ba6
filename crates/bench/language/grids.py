"""Has the NetCDF library write a grid for the benchmark: PATH NX NY NZ FIELDS plain|compressed.

Field k is x + 2y + 3z + k, plus noise below a half that keeps it from compressing to nothing.
"""

import sys

import netCDF4
import numpy as np

SLAB_BYTES = 1 << 26


def write(path: str, nx: int, ny: int, nz: int, fields: int, is_compressed: bool) -> None:
    element = np.dtype([(f"f{k}", "f4") for k in range(fields)])
    noise = np.random.default_rng(1).random((ny + nz, nx), "f4") / 2
    plane = np.add.outer(2 * np.arange(ny), np.arange(nx)).astype("f4")
    with netCDF4.Dataset(path, "w") as file:
        file.set_fill_off()
        for name, nodes in [("z", nz), ("y", ny), ("x", nx)]:
            file.createDimension(name, nodes)
        kind = file.createCompoundType(element, "node")
        data = file.createVariable("data", kind, ("z", "y", "x"), zlib=is_compressed, complevel=1)
        planes = data.chunking()[0] if is_compressed else SLAB_BYTES // (fields * plane.nbytes)
        for first in range(0, nz, planes):
            slab = np.empty((min(planes, nz - first), ny, nx), element)
            for z, nodes in enumerate(slab, first):
                for k in range(fields):
                    nodes[f"f{k}"] = plane + (3 * z + k) + noise[z : z + ny]
            data[first : first + len(slab)] = slab


if __name__ == "__main__":
    nx, ny, nz, fields = map(int, sys.argv[2:6])
    write(sys.argv[1], nx, ny, nz, fields, sys.argv[6] == "compressed")
