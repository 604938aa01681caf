#include "example.h"

#include <stdexcept>

namespace {

__host__ __device__ float axpy(float a, float x, float y) {
  return a * x + y;
}

__global__ void saxpy_kernel(unsigned count, float a, const float* x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    y[i] = axpy(a, x[i], y[i]);
  }
}

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

} // namespace

std::vector<float> saxpy(Processor processor, float a, const std::vector<float>& x,
                         std::vector<float> y) {
  const auto count = static_cast<unsigned>(x.size());
  if (processor == Processor::cpu) {
    for (unsigned i = 0; i < count; ++i) {
      y[i] = axpy(a, x[i], y[i]);
    }
    return y;
  }
  const std::size_t bytes = count * sizeof(float);
  float* both = nullptr;
  check(cudaMalloc(&both, 2 * bytes));
  check(cudaMemcpy(both, x.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(both + count, y.data(), bytes, cudaMemcpyHostToDevice));
  saxpy_kernel<<<(count + 255) / 256, 256>>>(count, a, both, both + count);
  check(cudaGetLastError());
  check(cudaMemcpy(y.data(), both + count, bytes, cudaMemcpyDeviceToHost));
  check(cudaFree(both));
  return y;
}
