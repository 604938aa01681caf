// Records in the cache folder which entries wait to be uploaded. If the daemon is killed, as with
// its container, the next one with the same `remote_storage` uploads them from the local store.
//
//   file := { "+" key "\n" | "-" key "\n" }      queued, and done; the key in hexadecimal
//
// It is named unsent-SETTING-NUMBER, is locked by its daemon, and exists only while uploads wait.
#pragma once

#include "base/digest.h"
#include "common/settings/settings.h"
#include "common/util/unique_fd.h"

#include <functional>
#include <mutex>
#include <string>

namespace nvcc_lite {

// Any thread may call it. It throws nothing: uploads go on without their record.
class Outbox {
public:
  explicit Outbox(const Settings& settings);

  void add(const Digest& key);
  void remove(const Digest& key);

  // Calls `upload` for each key that a dead daemon has left.
  void take_over(const std::function<void(const Digest&)>& upload) const;

private:
  void record(char sign, const Digest& key);

  std::string prefix_; // Of the paths of this setting's files.
  std::mutex mutex_;
  std::size_t waiting_ = 0;
  std::string path_;
  UniqueFd file_;
};

} // namespace nvcc_lite
