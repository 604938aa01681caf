#include "wrapper/commands/format.h"

#include "common/util/files.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <ctime>

namespace nvcc_lite {
namespace {

// A longer value pushes its own note to the right, not everyone's.
constexpr std::size_t max_value_column = 28;

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    escaped.append(contains("\\`*_[]<>|&~$@", {&c, 1}) ? "\\" : "").push_back(c);
  }
  return escaped;
}

} // namespace

void print(std::string_view text) {
  write_all(STDOUT_FILENO, text);
}

std::string format_seconds(double seconds) {
  if (seconds < 0.9995) {
    return seconds <= 0 ? "0 s" : fmt::format("{:.0f} ms", std::max(seconds * 1000, 1.0));
  }
  if (seconds < 59.95) {
    return fmt::format("{:.1f} s", seconds);
  }
  const long long whole = std::llround(seconds);
  if (whole < 3600) {
    return fmt::format("{} min {} s", whole / 60, whole % 60);
  }
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string format_percent(std::int64_t part, std::int64_t whole) {
  if (whole <= 0) {
    return "-";
  }
  // Rounded down, so that 100% means no miss at all.
  const double tenths = std::floor(1000 * static_cast<double>(part) / static_cast<double>(whole));
  return fmt::format("{:.1f}%", tenths / 10);
}

std::string format_time(std::int64_t seconds_since_epoch) {
  const std::time_t time = seconds_since_epoch;
  std::tm local{};
  std::array<char, 64> text{};
  localtime_r(&time, &local);
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T %Z", &local)};
}

std::string count_of(std::int64_t count, std::string_view one, std::string_view many) {
  if (count == 1) {
    return fmt::format("1 {}", one);
  }
  return many.empty() ? fmt::format("{} {}s", count, one) : fmt::format("{} {}", count, many);
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    shown += byte < 0x20 || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return shown;
}

std::string as_text(const std::vector<Section>& sections) {
  std::size_t label_width = 0;
  std::size_t value_width = 0;
  for (const Section& section : sections) {
    for (const Row& row : section.rows) {
      label_width = std::max(label_width, row.label.size());
      if (!row.note.empty() && row.value.size() <= max_value_column) {
        value_width = std::max(value_width, row.value.size());
      }
    }
  }
  std::string text;
  for (const Section& section : sections) {
    if (!section.rows.empty()) {
      text += (text.empty() ? "" : "\n") + printable(section.title) + '\n';
    }
    for (const Row& row : section.rows) {
      text += fmt::format("  {:{}}  {:{}}  {}", printable(row.label), label_width,
                          printable(row.value), value_width, printable(row.note));
      text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
    }
  }
  return text;
}

std::string as_markdown(const std::vector<Section>& sections) {
  std::string text;
  for (const Section& section : sections) {
    if (!section.rows.empty()) {
      text += fmt::format("\n| {} | | |\n| --- | ---: | --- |\n", markdown_text(section.title));
    }
    for (const Row& row : section.rows) {
      text += fmt::format("| {} | {} | {} |\n", markdown_text(row.label), markdown_text(row.value),
                          markdown_text(row.note));
    }
  }
  return text;
}

} // namespace nvcc_lite
