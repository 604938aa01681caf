#include "source/line_set.h"

#include "common/util/paths.h"

#include <map>
#include <set>

namespace nvcc_lite {

void LineSet::add(std::string_view path, std::uint32_t first, std::uint32_t last) {
  if (!spans.empty() && spans.back().file == file_name(path) && first >= spans.back().first &&
      first <= spans.back().last + 1) {
    spans.back().last = std::max(spans.back().last, last);
  } else {
    spans.push_back({std::string(file_name(path)), first, last});
  }
}

std::vector<std::size_t> LineSet::named_in(std::string_view diagnostics) const {
  std::map<std::string, std::set<std::uint32_t>> named;
  while (!diagnostics.empty()) {
    const Words words = split(take_line(diagnostics), " :(),/\"\x1b");
    for (std::size_t at = 0; at < words.size(); ++at) {
      const auto number = parse_number<std::uint32_t>(words[at]);
      const bool file_follows = number && at > 0 && words[at - 1] == "line";
      if (number && at > 0) {
        const std::string& word = file_follows ? words.back() : words[at - 1];
        named[word].insert(*number);
        // A colour code may stand right before the name.
        named[word.substr(word.starts_with('[') ? word.find_first_of("mK") + 1 : 0)].insert(
            *number);
      }
    }
  }
  std::vector<std::size_t> found;
  for (const Span& span : spans) {
    const Words parts = split(span.file, " :(),\"");
    const auto lines = parts.empty() ? named.end() : named.find(parts.back());
    if (lines == named.end()) {
      continue;
    }
    if (const auto line = lines->second.lower_bound(span.first);
        line != lines->second.end() && *line <= span.last) {
      found.push_back(&span - spans.data());
    }
  }
  return found;
}

} // namespace nvcc_lite
