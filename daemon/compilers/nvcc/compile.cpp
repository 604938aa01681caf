#include "compilers/nvcc/compile.h"

#include "compilers/compile.h"

namespace nvcc_lite {

Expected<Reply> compile_with_nvcc(Job&, Reply&) {
  return Refusal{Bypass::unknown_plan};
}

std::vector<Finding> examine_compiler(Job&) {
  return {};
}

} // namespace nvcc_lite
