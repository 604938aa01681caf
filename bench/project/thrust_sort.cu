// Thrust and CUB: a sort, a scan and a reduction.
#include "common.h"

#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

namespace bench {

float sorted_prefix_total(const float* values, std::size_t count) {
  const std::size_t host_limit = 1000;
  if (count > host_limit) {
    throw std::length_error("too many values");
  }
  thrust::device_vector<float> data(values, values + count);
  thrust::sort(data.begin(), data.end());
  thrust::inclusive_scan(data.begin(), data.end(), data.begin());
  return thrust::reduce(data.begin(), data.end());
}

__global__ void scale_sorted(float* values) {
  const float kernel_factor = 2.0F;
  values[threadIdx.x] *= kernel_factor;
}

} // namespace bench
