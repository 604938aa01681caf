// What the cache needs of a shared cache. Calls may come from any thread, and none throws.
#pragma once

#include "base/digest.h"

#include <optional>

namespace nvcc_lite {

class Remote {
public:
  virtual ~Remote() = default;

  // The sealed entry, checked with is_intact_entry. A failure is counted and reads as a miss.
  virtual std::optional<std::string> get(const Digest& key) = 0;

  // Queues the upload and returns. It replaces what the server has under that key.
  virtual void put(const Digest& key, std::string entry) = 0;
};

} // namespace nvcc_lite
