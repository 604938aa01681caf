#include "common/settings/execution_settings.h"

#include <stdexcept>

namespace nvcc_lite {
namespace {

bool is_made_of(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return is_identifier_char(c) || others.find(c) != std::string_view::npos;
  });
}

} // namespace

std::string parse_service_url(std::string_view text) {
  if (text.empty()) {
    return {};
  }
  std::string url = to_lower(text.substr(0, text.find_last_not_of('/') + 1));
  const std::string address = ExecutionSettings{url}.uses_tls() || url.starts_with("grpc:")
                                  ? url.substr(std::min(url.find("://"), url.size() - 3) + 3)
                                  : "";
  const std::size_t colon = address.ends_with(']') ? std::string::npos : address.rfind(':');
  const bool has_port = colon != std::string::npos;
  if (!is_made_of(address.substr(0, colon), address.starts_with('[') ? "[]:." : ".-") ||
      (has_port && parse_number<std::uint16_t>(address.substr(colon + 1)).value_or(0) == 0)) {
    throw std::invalid_argument("the value is not a service's address (try grpc://HOST:PORT or "
                                "grpcs://HOST:PORT; credentials go in remote_headers)");
  }
  return has_port ? url : url + (url.starts_with("grpcs:") ? ":443" : ":80");
}

std::vector<std::pair<std::string, std::string>> parse_pairs(std::string_view text) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string& item : split(text, ",")) {
    const std::size_t equals = item.find('=');
    if (equals == std::string::npos || trim(item.substr(0, equals)).empty()) {
      throw std::invalid_argument("item " + std::to_string(pairs.size() + 1) +
                                  " is not NAME=VALUE (separate the items by commas)");
    }
    pairs.emplace_back(trim(item.substr(0, equals)), trim(item.substr(equals + 1)));
  }
  return pairs;
}

void check_headers(std::string_view text) {
  for (const auto& [name, value] : parse_pairs(text)) {
    if (!is_made_of(name, ".-") ||
        !std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; })) {
      throw std::invalid_argument("a header holds a character that is not allowed (names take "
                                  "letters, digits and .-_, and values printable ASCII)");
    }
  }
}

} // namespace nvcc_lite
