// sccache's settings, by the names of its variables. Its file is read into the same names.
#pragma once

#include "common/settings/config_file.h"
#include "common/util/environment.h"

#include <map>

namespace nvcc_lite::sccache {

inline constexpr std::string_view variable_prefix = "SCCACHE_";

// A name is without "SCCACHE_". An empty value counts as unset.
class Variables {
public:
  explicit Variables(const Environment& environment);

  const Assignment* find(std::string_view name) const;
  std::string get(std::string_view name) const;
  bool is_on(std::string_view name) const;

  const std::map<std::string, Assignment, std::less<>>& all() const { return values_; }
  const Words& problems() const { return problems_; }

private:
  void read_file_below_variables(const std::string& path);

  std::map<std::string, Assignment, std::less<>> values_;
  Words problems_;
};

} // namespace nvcc_lite::sccache
