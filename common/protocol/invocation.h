// One call of a compiler, as its caller made it. It never changes.
#pragma once

#include "common/protocol/surroundings.h"
#include "common/settings/settings.h"

namespace nvcc_lite {

struct Invocation {
  Settings settings{};
  Words arguments{}; // The compiler's path, then its arguments.
  std::string folder{};
  Environment environment{};
  Surroundings surroundings{};
  std::string daemon_program{}; // What starts the daemon's program anew. The daemon fills it in.

  static auto fields(auto& s) {
    return std::tie(s.settings, s.arguments, s.folder, s.environment, s.surroundings);
  }
};

} // namespace nvcc_lite
