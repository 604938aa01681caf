// The headers that cudafe++'s output and the stub include. They are inputs of the host compile,
// and the names in them have to survive pruning.
#pragma once

#include "compilers/nvcc/unit/unit.h"

namespace nvcc_lite {

struct RuntimeHeaders {
  Digest contents{};
  std::string identifiers{};
};

// The stub of a unit with no device code.
extern const std::string_view empty_stub;

Result<RuntimeHeaders> find_runtime_headers(const Unit& unit);

} // namespace nvcc_lite
