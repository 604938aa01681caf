#include "common/util/environment.h"

#include <unistd.h>

namespace nvcc_lite {
namespace {

bool defines(std::string_view entry, std::string_view name) {
  return entry.size() > name.size() && entry[name.size()] == '=' && entry.starts_with(name);
}

} // namespace

Environment Environment::current() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    environment.entries.emplace_back(*entry);
  }
  return environment;
}

std::optional<std::string_view> Environment::find(std::string_view name) const {
  for (const std::string_view entry : entries) {
    if (defines(entry, name)) {
      return entry.substr(name.size() + 1);
    }
  }
  return std::nullopt;
}

std::string Environment::get(std::string_view name) const {
  return std::string(find(name).value_or(""));
}

std::string Environment::first_of(const Words& names) const {
  for (const std::string& name : names) {
    if (std::string value = get(name); !value.empty()) {
      return value;
    }
  }
  return "";
}

void Environment::set(std::string_view name, std::string_view value) {
  std::string entry = std::string(name).append("=").append(value);
  unset(name);
  entries.push_back(std::move(entry));
}

void Environment::unset(std::string_view name) {
  std::erase_if(entries, [&](const std::string& entry) { return defines(entry, name); });
}

std::vector<char*> to_exec_array(const Words& words) {
  std::vector<char*> array;
  for (const std::string& word : words) {
    array.push_back(const_cast<char*>(word.c_str()));
  }
  array.push_back(nullptr);
  return array;
}

} // namespace nvcc_lite
