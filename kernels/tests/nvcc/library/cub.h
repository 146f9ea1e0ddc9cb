// The rows of `cub.cu`. A sum of real numbers depends on its order, which is CUB's in the default reductions.
ROW(0, warp_sums(i)) ROW(0, warp_sums(x)) ROW(0, warp_segments(m)) ROW(0, warp_scanned_sums(noise(2))) ROW(0, warp_scans(m))
ROW(0, block_sums(x)) ROW(0, block_sums(__half(i % 4))) ROW(0, block_extremes(cub::KeyValuePair<int, int>(255 - threadIdx.x, i % 9)))
ROW(0, block_maps(m)) ROW(0, block_scanned_sums(u)) ROW(0, block_scans(m)) ROW(0, running_sums(u)) ROW(0, running_maps(m))
ROW(0, where(threadIdx.x == 0, cub::BlockReduce<int, INPUTS>().Sum(i)))
