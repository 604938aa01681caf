// Reads the kernels of a cubin, with the resources that ptxas gave them.
#pragma once

#include <string_view>
#include <vector>

namespace nvcc_lite {

// A view: it lasts as long as the cubin's bytes.
struct CubinKernel {
  std::string_view name{}; // Mangled.
  std::string_view code{};
  unsigned registers = 0;
  // Spilled registers and local arrays together. A cubin does not tell them apart.
  unsigned frame_bytes = 0;
};

// Throws FormatError.
std::vector<CubinKernel> kernels_in(std::string_view cubin);

} // namespace nvcc_lite
