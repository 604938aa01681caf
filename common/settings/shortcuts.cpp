#include "common/settings/shortcuts.h"

#include "common/util/text.h"

#include <array>
#include <stdexcept>

namespace nvcc_lite {
namespace {

constexpr std::array<std::string_view, 10> names{
    "positions",  "fingerprint", "splice",  "kernel_free", "shared_id",
    "early_cicc", "recall",      "parking", "precompile",  "huge_pages"};
static_assert(names.size() == static_cast<std::size_t>(Shortcut::huge_pages) + 1);

} // namespace

std::string_view name_of(Shortcut shortcut) {
  return names.at(static_cast<std::size_t>(shortcut));
}

Shortcuts parse_shortcuts(std::string_view text) {
  const Words words = split(to_lower(text), ", \t");
  for (const std::string& word : words) {
    if (word != "all" && !has(names, word)) {
      throw std::invalid_argument('"' + word + "\" is not a short cut (try " +
                                  join({names.begin(), names.end()}, ", ") + " or all)");
    }
  }
  Shortcuts shortcuts;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (has(words, "all") || has(words, names[index])) {
      shortcuts.push_back(static_cast<Shortcut>(index));
    }
  }
  return shortcuts;
}

std::string format_shortcuts(const Shortcuts& shortcuts) {
  Words words;
  for (const Shortcut shortcut : shortcuts) {
    words.emplace_back(name_of(shortcut));
  }
  return join(words, ",");
}

} // namespace nvcc_lite
