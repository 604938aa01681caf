// Some lines of some files, and whether a compiler's diagnostics point at one of them.
#pragma once

#include "common/util/text.h"

#include <cstdint>
#include <tuple>

namespace nvcc_lite {

struct LineSet {
  struct Span {
    std::string file{}; // Without its folder.
    std::uint32_t first = 0;
    std::uint32_t last = 0;

    static auto fields(auto& s) { return std::tie(s.file, s.first, s.last); }
  };

  void add(std::string_view path, std::uint32_t first, std::uint32_t last);
  // The spans that the diagnostics point at, as "f.h:12", "f.h(12)" or "line 12 of f.h".
  std::vector<std::size_t> named_in(std::string_view diagnostics) const;

  std::vector<Span> spans{};
  static auto fields(auto& s) { return std::tie(s.spans); }
};

} // namespace nvcc_lite
