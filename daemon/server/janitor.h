// Makes sure that no step and no scratch folder outlasts the daemon, however it ends.
//
// The process that the shim starts stays behind as the janitor, and its child is the daemon. When
// the daemon has gone, the janitor kills what is left of their session and removes the folders
// that it was told of. If both are killed, the next daemon finds those folders unlocked.
#pragma once

#include "common/util/unique_fd.h"

#include <map>
#include <mutex>
#include <string>

namespace nvcc_lite {

class Janitor {
public:
  // Forks, and returns only in the child. Call it before any thread starts.
  Janitor();
  Janitor(const Janitor&) = delete;
  ~Janitor();

  // This daemon's own folder below `temp_dir`.
  std::string scratch_below(const std::string& temp_dir);

private:
  struct Folder {
    std::string path;
    UniqueFd lock;
  };

  UniqueFd pipe_;
  std::mutex mutex_;
  std::map<std::string, Folder> folders_;
};

} // namespace nvcc_lite
