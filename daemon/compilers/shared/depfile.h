// Writes a dependency file in the style of each compiler, and reads gcc's and clang's.
#pragma once

#include "common/util/text.h"

#include <cstdint>

namespace nvcc_lite {

enum class DepfileStyle : std::uint8_t { gcc, clang, nvcc };

struct Depfile {
  std::string path{};
  Words targets{}; // As they are to be written.
  bool phony_headers = false;
  bool system_headers = true;
};

std::string quote_for_make(std::string_view name);

std::string render_depfile(const Depfile& depfile, const Words& dependencies,
                           std::string_view source, DepfileStyle style);

// The prerequisites of a depfile that has one rule, and perhaps the phony targets of nvcc or clang.
Words parse_depfile(std::string_view text);

} // namespace nvcc_lite
