#include "compilers/shared/pins.h"

#include "common/util/paths.h"

namespace nvcc_lite {

void TextEvidence::add(const TextSummary& text, const std::vector<std::uint32_t>& roots) {
  for (const TextFile& file : text.files) {
    if (file.read) {
      files.insert(file.name);
    }
  }
  roots_in_tokens.insert(roots.begin(), roots.end());
  shows_clock |= text.shows_clock;
}

Result<std::vector<Pin>> pins_for(const TextEvidence& evidence, const Roots& roots,
                                  const std::string& folder, Outlines& outlines) {
  const Outline macros = outline_of_macros(evidence.macros);
  std::string paths = macros.paths;
  bool computes_includes = false;
  if (evidence.shows_clock && macros.reads_clock) {
    return Failure{Bypass::hidden_input, "a macro on the command line uses __DATE__ or __TIME__"};
  }
  for (const std::string& name : evidence.files) {
    const bool is_compilers = std::ranges::any_of(
        evidence.installed_paths, [&](const auto& own) { return is_within(name, own); });
    if (is_compilers && !evidence.shows_clock) {
      continue;
    }
    const auto outline = outlines.of_file(absolute_in(folder, name));
    if (outline->compares_times || (outline->reads_clock && evidence.shows_clock)) {
      return Failure{Bypass::hidden_input, name + " uses __DATE__, __TIME__ or a file's time"};
    }
    paths += is_compilers ? "" : outline->paths;
    computes_includes |= !is_compilers && outline->computes_includes;
  }

  // A path is taken to follow the longest root that holds it. That is wrong where the compiler
  // could have come to it in another way: by itself, by a directive, or from a root further out.
  // With -I/one/include, `#include "/one/include/a.h"` still reads /one from the checkout /two.
  std::vector<Pin> pins;
  const Words& spellings = roots.spellings();
  for (std::uint32_t root = 1; root <= spellings.size(); ++root) {
    const std::string& spelling = spellings[root - 1];
    const auto overlaps = [&](const std::string& own) {
      return is_within(own, spelling) || is_within(spelling, own);
    };
    if (evidence.roots_in_tokens.contains(root) || contains(paths, spelling + '/') ||
        std::ranges::any_of(evidence.installed_paths, overlaps)) {
      pins.push_back({root, {0, spelling}});
      continue;
    }
    const Location outer = roots.locate(spelling);
    const Words below = split(outer.rest, "/");
    if (outer.root != 0 &&
        (computes_includes || below.empty() || contains(paths, below[0] + '/'))) {
      pins.push_back({root, outer});
    }
  }
  return pins;
}

} // namespace nvcc_lite
