#include "common/stats/wording.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace nvcc_lite {
namespace {

constexpr std::string_view changed = " changed";

} // namespace

std::string file_changed(std::string_view path) {
  return std::string(path).append(changed);
}

std::optional<std::string_view> changed_file_in(std::string_view cause) {
  if (!cause.starts_with('/') || !cause.ends_with(changed)) {
    return std::nullopt;
  }
  return cause.substr(0, cause.size() - changed.size());
}

std::string demangled(const std::string& symbol) {
  // The demangler also reads types: it would call a kernel named "f" a float.
  if (!symbol.starts_with("_Z")) {
    return symbol;
  }
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return name ? name.get() : symbol;
}

std::string kernel_title(const std::string& symbol) {
  constexpr std::size_t head = 150;
  constexpr std::size_t tail = 45;
  constexpr std::string_view gap = " ... ";
  std::string name = demangled(symbol);
  if (name.starts_with("void ")) {
    name.erase(0, name.find(' ') + 1);
  }
  if (name.size() > head + gap.size() + tail) {
    name.replace(head, name.size() - head - tail, gap);
  }
  return name;
}

} // namespace nvcc_lite
