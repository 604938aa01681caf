// The files that a call is to write, and the reply that carries them.
#pragma once

#include "compilers/shared/depfile.h"
#include "engine/whole_cache.h"

namespace nvcc_lite {

struct Outputs {
  std::string file{};
  std::optional<Depfile> depfile{};
};

// Notes the unit in the record. Refuses outputs that cannot be replaced by a rename, and variables
// that make the compiler write more.
std::optional<Refusal> begin_unit(Job& job, const std::string& source, const Outputs& outputs);

Reply reply_with(Product product, const Outputs& outputs, DepfileStyle style);

} // namespace nvcc_lite
