// Blanks the declarations that a unit does not use, and leaves every other token in its place.
#pragma once

#include "source/line_set.h"
#include "source/marks.h"
#include "source/roots.h"

#include <map>

namespace nvcc_lite {

struct KeptDeclaration {
  std::string name{};
  Mark tokens = 0;

  auto operator<=>(const KeptDeclaration&) const = default;
  static auto fields(auto& s) { return std::tie(s.name, s.tokens); }
};

// By the name of their file, without its folder.
using MarksByFile = std::map<std::string, std::vector<Mark>, std::less<>>;

struct PrunedText {
  std::string text{};
  std::size_t kept_tokens = 0;
  LineSet altered{};             // Lines that are neither as they were nor blank.
  std::vector<Mark> unchecked{}; // Of what was dropped outside system headers. Sorted.
  MarksByFile compiled{};        // Of what was kept, and would need a check where it is dropped.
  std::vector<KeptDeclaration> kept{}; // Outside system headers.
  // For a device pass: of its tokens, less the closed bodies of host functions.
  std::optional<Digest> outside_host_bodies{};
};

// It also keeps the declarations with the marks `wanted`, which is sorted.
PrunedText prune(const Program& program, const PruningRules& rules,
                 const std::vector<Mark>& wanted = {});

// The least text in which a compiler would find fault with some of the dropped declarations.
struct CheckText {
  std::string text{};
  LineSet checked{}; // One span for each of the marks.
  std::vector<Mark> marks{};
  bool lacks_templates = false; // Then a fault in it may be due to that.
};

enum class Templates : std::uint8_t { if_needed, always };

// `marks` is sorted.
CheckText text_to_check(const Program& program, const PruningRules& rules,
                        const std::vector<Mark>& marks, Templates templates = Templates::if_needed);

} // namespace nvcc_lite
