// Tells from preprocessed tokens whether a unit may hold device code. Every doubt counts as "may".
#pragma once

#include "common/text.h"

#include <cstdint>
#include <functional>
#include <set>

namespace nvcc_lite {

using OwnedByToolkit = std::function<bool(std::string_view header)>;

struct DeviceCode {
  enum class Kind : std::uint8_t {
    none,      // Outside the toolkit, only functions for both sides.
    functions, // Device-only functions or extended lambdas, which no kernel can call.
    possible,  // A kernel or a device variable, though perhaps only as a template.
  };

  Kind kind = Kind::none;
  std::string first{}; // What gave it that kind, with file and line.

  static auto fields(auto& self) { return std::tie(self.kind, self.first); }
};

DeviceCode find_device_code(std::string_view text, const OwnedByToolkit& owned);

// The toolkit's functions that a host compiler alone would get wrong.
struct ToolkitFunctions {
  bool device_only_is_called = false; // From a file that is neither the toolkit's nor the system's.
  std::set<std::string, std::less<>> without_library; // nvcc adds their host bodies by itself.
};

ToolkitFunctions find_toolkit_functions(std::string_view text, const OwnedByToolkit& owned);

} // namespace nvcc_lite
