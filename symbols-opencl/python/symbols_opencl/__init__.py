"""Device globals for PyOpenCL programs.

Importing this package switches the layer on, which must happen before the process's first call to OpenCL.

    import symbols_opencl
    import pyopencl as cl

    program = cl.Program(context, "__device__ int n; kernel void count() { atomic_inc(&n); }").build()
    n = symbols_opencl.get_global(program, "n")
    n.set(queue, 5)
    program.count(queue, (37,), None)
    assert n.get(queue) == 42
"""

from ._globals import Global, get_global, list_globals
from ._library import LayerInactiveError, SymbolError, switch_on

__all__ = ["Global", "LayerInactiveError", "SymbolError", "get_global", "list_globals"]

switch_on()
