// A process environment as a value.
#pragma once

#include "common/util/text.h"

#include <tuple>

namespace nvcc_lite {

struct Environment {
  Words entries{}; // NAME=value

  static Environment current();

  std::optional<std::string_view> find(std::string_view name) const;
  std::string get(std::string_view name) const;   // Empty if unset.
  std::string first_of(const Words& names) const; // The first value that is not empty.
  void set(std::string_view name, std::string_view value);
  void unset(std::string_view name);

  static auto fields(auto& self) { return std::tie(self.entries); }
};

// The null-terminated array that exec takes. It points into `words`.
std::vector<char*> to_exec_array(const Words& words);

} // namespace nvcc_lite
