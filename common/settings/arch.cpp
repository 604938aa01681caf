#include "common/settings/arch.h"

#include "common/util/text.h"

#include <stdexcept>

namespace nvcc_lite {

std::optional<Arch> Arch::parse(std::string_view text) {
  std::string word = to_lower(text);
  for (const std::string_view prefix : {"sm_", "sm", "compute_", "lto_"}) {
    if (word.starts_with(prefix)) {
      word.erase(0, prefix.size());
      break;
    }
  }
  Arch arch;
  if (word.ends_with('a') || word.ends_with('f')) {
    arch.suffix = word.back() == 'a' ? Suffix::specific : Suffix::family;
    word.pop_back();
  }
  if (word.size() >= 3 && word[word.size() - 2] == '.') {
    word.erase(word.size() - 2, 1);
  }
  arch.number = parse_number<unsigned>(word).value_or(0);
  return arch.number >= 20 && arch.number < 300 ? std::optional(arch) : std::nullopt;
}

std::string Arch::name() const {
  const char* letter = suffix == Suffix::specific ? "a" : "f";
  return std::to_string(number) + (suffix == Suffix::none ? "" : letter);
}

ArchChoice ArchChoice::parse(std::string_view text) {
  ArchChoice choice;
  bool all = false;
  for (const std::string& word : split(text, ",; \t")) {
    constexpr std::string_view ptx = "+ptx";
    const std::string lower = to_lower(word);
    const bool with_ptx = lower.ends_with(ptx);
    if (lower == "all") {
      all = true;
    } else if (lower == "auto" || lower == "native") {
      choice.detected = true;
    } else if (lower == "oldest") {
      choice.oldest = true;
    } else if (auto arch = Arch::parse(word.substr(0, word.size() - (with_ptx ? ptx.size() : 0)))) {
      arch->with_ptx = with_ptx;
      append_new(choice.listed, *arch);
    } else {
      throw std::invalid_argument('"' + word +
                                  "\" is not an architecture "
                                  "(try 86, 8.6, sm_90a, oldest, auto or all)");
    }
  }
  return all ? ArchChoice{} : choice;
}

std::string ArchChoice::text() const {
  Words words;
  if (oldest) {
    words.emplace_back("oldest");
  }
  if (detected) {
    words.emplace_back("auto");
  }
  for (const Arch& arch : listed) {
    words.push_back(arch.name() + (arch.with_ptx ? "+PTX" : ""));
  }
  return words.empty() ? "all" : join(words, ",");
}

} // namespace nvcc_lite
