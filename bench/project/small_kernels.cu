// Small kernels with their launchers.
#include "common.h"

#include <vector>

namespace bench {
namespace {

__global__ void axpy(const float* x, float* y, std::size_t count) {
  const float kernel_factor = 2.0F;
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    y[i] += kernel_factor * x[i];
  }
}

__global__ void sum(const float* x, float* total, std::size_t count) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = i < count ? x[i] : 0.0F;
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_down_sync(0xffffffffU, value, offset);
  }
  if (threadIdx.x % 32 == 0) {
    atomicAdd(total, value);
  }
}

} // namespace

void axpy_then_sum(const std::vector<float*>& inputs, float* y, float* total, std::size_t count) {
  const std::size_t host_limit = 1000;
  if (inputs.size() > host_limit) {
    throw std::length_error("too many inputs");
  }
  for (const float* x : inputs) {
    axpy<<<blocks_for(count, 256), 256>>>(x, y, count);
  }
  sum<<<blocks_for(count, 256), 256>>>(y, total, count);
  check(cudaGetLastError());
}

} // namespace bench
