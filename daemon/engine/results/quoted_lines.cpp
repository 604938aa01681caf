#include "engine/results/quoted_lines.h"

#include "common/util/text.h"

#include <set>

namespace nvcc_lite {
namespace {

constexpr std::string_view digits = "0123456789";

// A quote has a margin with its number, and the marks below it have an empty one of that width.
bool numbers_its_quotes(std::string_view diagnostics) {
  while (!diagnostics.empty()) {
    const std::string_view line = take_line(diagnostics);
    const std::size_t bar = line.find(" | ");
    if (bar != std::string_view::npos && parse_number<unsigned>(trim(line.substr(0, bar))) &&
        diagnostics.starts_with(std::string(bar, ' ') + " | ")) {
      return true;
    }
  }
  return false;
}

} // namespace

std::optional<Digest> digest_of_quoted_lines(std::string_view diagnostics, std::string_view file) {
  // Compilers differ on whether a lone carriage return ends a line.
  if (!numbers_its_quotes(diagnostics) || contains(replace_all(file, "\r\n", ""), "\r")) {
    return std::nullopt;
  }
  std::set<std::uint64_t> numbers;
  for (std::size_t at = 0; (at = diagnostics.find_first_of(digits, at)) != diagnostics.npos;) {
    const std::size_t end = diagnostics.find_first_not_of(digits, at);
    numbers.insert(parse_number<std::uint64_t>(diagnostics.substr(at, end - at)).value_or(0));
    at = end;
  }
  Hasher hasher;
  for (std::uint64_t number = 1; !file.empty(); ++number) {
    if (const std::string_view line = take_line(file); numbers.contains(number)) {
      hasher.update_field(line);
    }
  }
  return hasher.digest();
}

} // namespace nvcc_lite
