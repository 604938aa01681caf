// What `nvcc --dryrun` printed on each tested toolkit, which was in /cuda.
// `tests/toolkits --record` writes the files. Each plan follows a line "== FLAGS".
#pragma once

#include "common/util/files.h"

namespace nvcc_lite::testing {

// `flags` is the start of a heading in plans/`version`.txt.
inline std::string recorded_plan(std::string_view version, std::string_view flags) {
  const std::string all =
      read_file(NVCC_LITE_SOURCE_DIR "/tests/nvcc/plans/" + std::string(version) + ".txt").value();
  const std::size_t start = all.find('\n', all.find("== " + std::string(flags))) + 1;
  return all.substr(start, all.find("== -", start) - start);
}

} // namespace nvcc_lite::testing
