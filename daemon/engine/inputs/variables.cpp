#include "engine/inputs/variables.h"

#include "base/key.h"

namespace nvcc_lite {

std::string digest_of_variable(const Environment& environment, std::string_view name) {
  if (name != all_variables) {
    const auto value = environment.find(name);
    return value ? Digest::of(*value).hex() : "";
  }
  Words entries = environment.entries;
  std::erase_if(entries, [](const std::string& entry) {
    return starts_with_any(entry, {"_=", "SHLVL=", "OLDPWD=", "MAKEFLAGS=", "MFLAGS=", "MAKELEVEL=",
                                   "MAKE_TERM", "NVCC_LITE_"});
  });
  std::ranges::sort(entries);
  return Key("environment").add("variable", entries).digest().hex();
}

} // namespace nvcc_lite
