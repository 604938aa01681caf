#include "store/remote/s3/aws_files.h"

#include "common/settings/config_file.h"
#include "common/util/files.h"
#include "common/util/paths.h"

#include <stdexcept>

namespace nvcc_lite {
namespace {

using Sections = std::map<std::string, AwsSection>;

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string_view without_comment(std::string_view line) {
  for (std::size_t at = line.find_first_of("#;"); at != line.npos;
       at = line.find_first_of("#;", at + 1)) {
    if (at == 0 || has(whitespace, line[at - 1])) {
      return line.substr(0, at);
    }
  }
  return line;
}

Sections parse(std::string_view text, const std::string& path) {
  Sections sections;
  AwsSection* section = nullptr;
  std::string parent; // The latest setting that had no value, while lines are nested below it.
  std::size_t depth = std::string::npos; // That of the latest setting that was not nested.
  text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  for (unsigned number = 1; !text.empty(); ++number) {
    const std::string_view whole = without_comment(take_line(text));
    const std::string_view line = trim(whole);
    const std::size_t indent = whole.find_first_not_of(whitespace);
    const std::size_t equals = line.find_first_of("=:");
    if (line.empty()) {
      continue;
    }
    if (line.starts_with('[') && contains(line, "]")) {
      section = &sections[join(split(line.substr(1, line.find(']') - 1), " \t\"'"), " ")];
      depth = std::string::npos;
      continue;
    }
    const bool is_indented = indent > depth;
    if (equals == line.npos && is_indented) {
      continue; // It goes on with a long value, and none that is used here is long.
    }
    if (equals == line.npos || section == nullptr) {
      throw std::runtime_error(path + ':' + std::to_string(number) +
                               ": expected [SECTION], or NAME = VALUE below one");
    }
    const std::string name = to_lower(trim(line.substr(0, equals)));
    const std::string_view value = trim(line.substr(equals + 1));
    if (is_indented && !parent.empty()) {
      section->values[join({parent, name}, ".")] = value;
      continue;
    }
    section->values[name] = value;
    parent = value.empty() ? name : "";
    depth = indent;
  }
  return sections;
}

// In a container, HOME is often a folder that the user cannot enter.
Sections read_sections(const Environment& environment, std::string_view variable,
                       const std::string& usual) {
  const std::string named = environment.get(variable);
  const std::string path = aws_path(named.empty() ? usual : named, environment);
  if (!is_regular_file(path)) {
    return {};
  }
  return parse(read_file(path, max_config_bytes).value_or(""), path);
}

} // namespace

std::string AwsSection::get(const std::string& name) const {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

AwsFiles::AwsFiles(const Environment& environment)
    : sections_(read_sections(environment, "AWS_CONFIG_FILE", "~/.aws/config")) {
  if (sections_.contains("default")) {
    sections_.try_emplace("profile default", sections_.at("default"));
  }
  // The credentials file names its profiles bare, and outranks the config file.
  for (const auto& [name, section] :
       read_sections(environment, "AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials")) {
    AwsSection& profile = sections_["profile " + name];
    if (section.values.contains("aws_access_key_id")) {
      profile.values.erase("aws_session_token"); // It belongs to the other file's key.
    }
    for (const auto& [key, value] : section.values) {
      profile.values[key] = value;
    }
  }
}

bool AwsFiles::has_profile(const std::string& name) const {
  return sections_.contains("profile " + name);
}

AwsSection AwsFiles::profile(const std::string& name) const {
  return section("profile " + name);
}

AwsSection AwsFiles::services(const std::string& name) const {
  return section("services " + name);
}

AwsSection AwsFiles::section(const std::string& title) const {
  const auto found = sections_.find(title);
  return found == sections_.end() ? AwsSection() : found->second;
}

std::string aws_path(const std::string& path, const Environment& environment) {
  if (path.starts_with("~/")) {
    return environment.get("HOME") + path.substr(1);
  }
  return absolute_in(environment.get("PWD"), path);
}

} // namespace nvcc_lite
