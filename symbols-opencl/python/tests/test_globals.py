import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest
from pyopencl import cltypes

from symbols_opencl import SymbolError, get_global, list_globals

SOURCE = """
typedef struct { char tag; float3 at; int grid[2][3]; union { uint whole; uchar bytes[4]; }; bool flag; } Cell;
__device__ Cell cell = { 'a', (float3)(1, 2, 3), { { 1 }, { 2 } }, { 0x01020304 }, true };
__constant__ short steps[2][3] = { { 1, 2, 3 } };
__device__ int n, *values;
__device__ float3 wind, gusts[2];
__device__ struct { int count; float3 at; } items[2];
__device__ image2d_t picture;
__device__ sampler_t sampler;
kernel void add(void) { n += steps[1][2] + cell.grid[1][1] + cell.at.z + wind.y; }
kernel void look(void) { values[1] = read_imagef(picture, sampler, (int2)(5, 0)).x; }
"""


@pytest.fixture(scope="module")
def queue():
    wanted = os.environ.get("SYMBOLS_DEVICE", "").lower()
    platform = next(it for it in cl.get_platforms() if wanted in it.name.lower() and it.get_devices())
    return cl.CommandQueue(cl.Context(platform.get_devices()[:1]))


@pytest.fixture
def program(queue):
    return cl.Program(queue.context, SOURCE).build()


def python(code, *arguments, **settings):
    environment = {name: value for name, value in os.environ.items() if name != "OPENCL_LAYERS"}
    command = [sys.executable, *(["-c", code] if code else []), *arguments]
    return subprocess.run(command, env=environment | settings, capture_output=True, text=True, timeout=200, check=False)


def test_types_and_shapes_come_from_the_source(queue, program):
    steps = get_global(program, "steps")
    assert (steps.dtype, steps.shape, steps.is_constant) == (np.int16, (2, 3), True)
    assert steps.get(queue).tolist() == [[1, 2, 3], [0, 0, 0]]
    cell = get_global(program, "cell")
    assert cell.dtype.itemsize == 64
    assert cell.dtype["at"] == cltypes.float3
    value = cell.get(queue)
    assert (value["tag"], value["at"]["z"], value["flag"]) == (97, 3, True)
    assert value["grid"].tolist() == [[1, 0, 0], [2, 0, 0]]
    assert value["bytes"].tolist() == [4, 3, 2, 1]
    names = [it.name for it in list_globals(program)]
    assert sorted(names) == ["cell", "gusts", "items", "n", "picture", "sampler", "steps", "values", "wind"]


def test_a_kernel_sees_what_is_set(queue, program):
    cell = get_global(program, "cell")
    value = cell.get(queue)
    value["grid"][1, 1] = 200
    cell.set(queue, value)
    get_global(program, "cell.at.z").set(queue, 30)
    get_global(program, "steps").set(queue, np.arange(6).reshape(3, 2).T)
    get_global(program, "wind").set(queue, (0, 4000, 0))
    n = get_global(program, "n")
    n.set(queue, 10000)
    assert n.get(queue, wait_for=[program.add(queue, (1,), None)]) == 14235


def test_a_vector_is_its_numbers_wherever_it_lies(queue, program):
    gusts, items = get_global(program, "gusts"), get_global(program, "items")
    for value in ([(0, 1, 2), [3, 4, 5]], np.arange(6).reshape(2, 3)):
        gusts.set(queue, (9, 9, 9))
        gusts.set(queue, value)
        assert gusts.get(queue).tolist() == [(0, 1, 2, 0), (3, 4, 5, 0)]
    items.set(queue, [(1, (2, 3, 4)), (5, cltypes.make_float3(6, 7, 8))])
    assert items.get(queue).tolist() == [(1, (2, 3, 4, 0)), (5, (6, 7, 8, 0))]


def test_a_handle_follows_its_program_through_another_build(queue):
    program = cl.Program(queue.context, "__device__ T n = 4;").build("-DT=int")
    n = get_global(program, "n")
    assert n.dtype == np.int32
    program.build("-DT=float")
    assert (n.dtype, n.get(queue)) == (np.float32, 4)


def test_objects_are_bound_and_kept_alive(queue, program):
    values = pyopencl.array.to_device(queue, np.zeros(2, np.int32))
    pixels = np.full((1, 2, 4), 42, np.float32)
    get_global(program, "values").bind(queue, values.data)
    get_global(program, "picture").bind(queue, cl.image_from_array(queue.context, pixels, 4))
    clamp = cl.Sampler(queue.context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)
    get_global(program, "sampler").bind(queue, clamp)
    del clamp
    program.look(queue, (1,), None)
    assert values.get().tolist() == [0, 42]


def test_a_symbol_takes_copies_on_the_device(queue, program):
    n = get_global(program, "n")
    buffer, offset = n.memory(queue)
    cl.enqueue_copy(queue, buffer, pyopencl.array.to_device(queue, np.int32([42])).data, dst_offset=offset)
    assert n.get(queue) == 42


@pytest.mark.parametrize(
    ("name", "value", "error", "words"),
    [
        ("n", 1.5, ValueError, "exactly"),
        ("n", 2**31, ValueError, "exactly"),
        ("n", "7", TypeError, "cannot take"),
        ("steps", [1, 2, 3], ValueError, "shape"),
        ("wind", np.float32([1, 2, 3, 4]), TypeError, "fields"),
        ("wind", [1, 2], ValueError, "fields"),
        ("wind", 1, TypeError, "tuple"),
        ("items", [(1, (0, 0, 0)), (1.5, (0, 0, 0))], ValueError, r"`items\[1\].count`.*exactly"),
        ("items", [(1, (0, 0, 0))], ValueError, "shape"),
        ("items", np.array((0.5, 0), [("count", "f8"), ("at", "f8")]), ValueError, "exactly"),
        ("values", 0, TypeError, "bind"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(queue, program, name, value, error, words):
    symbol = get_global(program, name)
    before = symbol.get(queue).tobytes()
    with pytest.raises(error, match=words):
        symbol.set(queue, value)
    assert symbol.get(queue).tobytes() == before


def test_errors_name_the_cause(queue, program):
    with pytest.raises(SymbolError, match="did you mean `steps`") as caught:
        get_global(program, "stepz")
    assert caught.value.code == cl.status_code.INVALID_ARG_VALUE
    with pytest.raises(TypeError, match="cannot take a Buffer"):
        get_global(program, "sampler").bind(queue, cl.Buffer(queue.context, 0, 4))
    with pytest.raises(TypeError, match="must be a Program"):
        get_global(program.add, "n")
    with pytest.raises(TypeError, match="CommandQueue"):
        get_global(program, "n").get(queue.context)
    with pytest.raises(cl.RuntimeError, match="<source>:2:"):
        cl.Program(queue.context, "__device__ int n;\nkernel void k(void) { n = missing; }").build()


def test_importing_too_late_says_so():
    result = python("import pyopencl; pyopencl.get_platforms(); import symbols_opencl")
    assert "LayerInactiveError: the layer was switched on too late" in result.stderr


CACHED = """
import sys
if sys.argv[1] == "layer":
    import symbols_opencl
import pyopencl as cl, pyopencl.characterize
pyopencl.characterize.has_src_build_cache = lambda device: False
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
source = '''
#ifdef __opencl_c_program_scope_global_variables
int n = 41;
#endif
kernel void k(global int *out) {
#ifdef __opencl_c_program_scope_global_variables
    n++;
#endif
}'''
program = cl.Program(queue.context, source).build("-cl-std=CL3.0", cache_dir=sys.argv[2])
program.k(queue, (1,), None, None)
queue.finish()
if sys.argv[1] == "layer":
    print(symbols_opencl.get_global(program, "n").get(queue), "from", "source" if program.source else "a binary")
"""


def test_pyopencls_cache_keeps_the_layers_binaries_apart(tmp_path):
    runs = [python(CACHED, way, str(tmp_path)) for way in ("bare", "layer", "layer", "bare")]
    assert [it.returncode for it in runs] == [0, 0, 0, 0], [it.stderr for it in runs]
    assert [it.stdout.strip() for it in runs[1:3]] == ["42 from source", "42 from a binary"]


def test_the_example_checks_itself():
    result = python(None, str(Path(__file__).parents[2] / "examples" / "particles.py"))
    assert result.returncode == 0, result.stderr
