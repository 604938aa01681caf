// The one way in to all compiler knowledge, and the one way out to the real compiler.
#pragma once

#include "engine/job.h"

namespace nvcc_lite {

// Fills in the job's record. Throws only Cancelled.
Reply compile(Job& job);

struct Finding {
  enum class Level : std::uint8_t { ok, note, problem };

  std::string topic;
  Level level = Level::ok;
  std::string text;
  std::string remedy{};
};

// What `doctor` has to say of the request's compiler, the GPUs and the fast paths.
std::vector<Finding> examine_compiler(Job& job);

} // namespace nvcc_lite
