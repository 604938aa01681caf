// How the commands see that a killed daemon has left uploads for the next one.
#pragma once

#include "common/util/cache_layout.h"

#include <algorithm>
#include <filesystem>
#include <string_view>

namespace nvcc_lite {

inline constexpr std::string_view unsent_file_prefix = "unsent-"; // See store/remote/outbox.h.

inline bool has_unsent_uploads(const CacheLayout& layout) {
  std::error_code no_folder;
  return std::ranges::any_of(
      std::filesystem::directory_iterator(layout.root, no_folder), [](const auto& item) {
        return item.path().filename().native().starts_with(unsent_file_prefix);
      });
}

} // namespace nvcc_lite
