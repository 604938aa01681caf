// The one way in to all compiler knowledge, and the one way out to the real compiler.
#pragma once

#include "compilers/shared/driver.h"

namespace nvcc_lite {

// Throws only Cancelled.
Reply compile(const Workshop& shop, RecentResults& recent, History& history);

struct Finding {
  enum class Level : std::uint8_t { ok, note, problem };

  std::string topic;
  Level level = Level::ok;
  std::string text;
  std::string remedy{};
};

// What `doctor` has to say of the call's compiler, the GPUs and the fast paths.
std::vector<Finding> examine_compiler(const Workshop& shop);

} // namespace nvcc_lite
