// Kernel-free: calls into cuBLAS.
#include "common.h"

#include <cublas_v2.h>

#include <string>
#include <vector>

namespace bench {

std::vector<float> blas_product(cublasHandle_t handle, Shape shape, const float* a, const float* b,
                                float* c) {
  const int host_limit = 1000;
  if (shape.rows > host_limit) {
    throw std::length_error("too many rows: " + std::to_string(shape.rows));
  }
  const float one = 1.0F;
  const float zero = 0.0F;
  if (cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, shape.rows, shape.columns, shape.depth, &one, a,
                  shape.rows, b, shape.depth, &zero, c, shape.rows) != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error("cublasSgemm failed");
  }
  std::vector<float> result(static_cast<std::size_t>(shape.rows) * shape.columns);
  check(cudaMemcpy(result.data(), c, result.size() * sizeof(float), cudaMemcpyDeviceToHost));
  return result;
}

} // namespace bench
