// The header that every unit of the benchmark project shares.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <stdexcept>

namespace bench {

struct Shape {
  int rows;
  int columns;
  int depth;
};

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

inline unsigned blocks_for(std::size_t items, unsigned block) {
  return static_cast<unsigned>((items + block - 1) / block);
}

} // namespace bench
