// What one call needs in order to look results up and to store them.
#pragma once

#include "common/protocol/invocation.h"
#include "engine/inputs/file_table.h"
#include "engine/schedule/key_locks.h"
#include "store/cache.h"

namespace nvcc_lite {

struct CacheUse {
  const Invocation& call;
  const Cache& cache;
  FileTable& files;
  KeyLocks& in_flight;
  std::string key_namespace = namespace_of(call, files);

  // The setting, with the contents of the extra files.
  static std::string namespace_of(const Invocation& call, FileTable& files);
  // What decides the language, colours and width of diagnostics.
  Digest display() const;
};

// The variables that `display` is made from, as NAME=value.
Words display_variables(const Invocation& call);

// The entries behind a whole result.
struct UsedEntries {
  std::vector<Digest> steps{};
  std::vector<Digest> files{};

  static auto fields(auto& s) { return std::tie(s.steps, s.files); }
};

} // namespace nvcc_lite
