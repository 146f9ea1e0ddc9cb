"""Particles fall under settings that the host sets by name, into a histogram that stays on the device."""

import numpy as np
import pyopencl as cl

import symbols_opencl

SOURCE = """
__constant__ struct { float gravity, step; int floor_bin; } world = { 9.81f, 0.1f };
__device__ float *heights;
__device__ int histogram[8];

int bin_of(float height) { return clamp((int)(height / 10), world.floor_bin, 7); }

kernel void fall(void) { heights[get_global_id(0)] -= world.gravity * world.step; }
kernel void count(void) { atomic_inc(&histogram[bin_of(heights[get_global_id(0)])]); }
"""


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    print("Device:", queue.device.name)
    program = cl.Program(context, SOURCE).build()
    for symbol in symbols_opencl.list_globals(program):
        print(f"{symbol.name}: {symbol.dtype}, shape {symbol.shape}")

    # The struct's type comes from the source, so it is not written again here.
    world = symbols_opencl.get_global(program, "world")
    settings = world.get(queue)
    settings["gravity"] = 20
    world.set(queue, settings)
    symbols_opencl.get_global(program, "world.step").set(queue, 0.25)

    heights = np.arange(0.5, 80, dtype=np.float32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=heights)
    symbols_opencl.get_global(program, "heights").bind(queue, buffer)

    program.fall(queue, heights.shape, None)
    program.count(queue, heights.shape, None)
    histogram = symbols_opencl.get_global(program, "histogram").get(queue)
    print("histogram:", histogram)
    assert list(histogram) == [15, 10, 10, 10, 10, 10, 10, 5]


if __name__ == "__main__":
    main()
