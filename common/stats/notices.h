// Notices: what was asked for and cannot be honoured, kept from the compiles that met it until a
// command shows it.
//
// They are not simply printed, since configure scripts take any output of a compiler for failure.
// Each is a file in the user's private folder, which can be written when the cache cannot:
//
//   notices-CACHE/NOTICE        its text; the mtime is when it was last met
//   notices-CACHE/NOTICE.said   exists once a compile has printed it
#pragma once

#include "common/settings/settings.h"

#include <cstdint>
#include <string>

namespace nvcc_lite {

// No function throws: a notice that cannot be kept must not stop a build.
class Notices {
public:
  explicit Notices(const Settings& settings)
      : runtime_dir_(settings.runtime_dir), cache_dir_(settings.cache_dir) {}

  void keep(const std::string& text) const;

  // Keeps it too. True for one caller only, until a day has passed in which no call met it.
  bool is_first_to_say(const std::string& text) const;

  // Those met in the last day, and not before `since` (seconds since the epoch).
  Words recent(std::int64_t since = 0) const;

private:
  std::string folder() const;
  std::string write(const std::string& text) const;

  std::string runtime_dir_;
  std::string cache_dir_;
};

} // namespace nvcc_lite
