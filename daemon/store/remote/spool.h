// Holds the entries that wait to be uploaded: in memory up to a budget, and past it in a file.
#pragma once

#include "store/remote/backend.h"

#include <mutex>

namespace nvcc_lite {

// One waiting entry. Its room is given back when the last copy goes. Calling it yields the bytes.
using Parcel = std::function<SharedBytes()>;

class Spool {
public:
  static constexpr std::size_t max_memory_bytes = 16 << 20;
  static constexpr std::uint64_t max_disk_bytes = std::uint64_t{4} << 30;

  // Throws if there is no room. The spool outlives its parcels.
  Parcel hold(std::string entry, const std::string& temp_dir);

private:
  struct Extent;

  std::mutex mutex_;
  std::size_t in_memory_ = 0;
  std::uint64_t on_disk_ = 0;
  off_t end_ = 0;
  UniqueFd file_;
};

} // namespace nvcc_lite
