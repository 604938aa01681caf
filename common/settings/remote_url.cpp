#include "common/settings/remote_url.h"

#include <cctype>
#include <stdexcept>

namespace nvcc_lite {
namespace {

// Removes what follows `at` from `text` and returns it, both without the separator at `at`.
std::string_view cut_tail(std::string_view& text, std::size_t at) {
  const std::string_view tail = at == text.npos ? "" : text.substr(at + 1);
  text = text.substr(0, at);
  return tail;
}

void read_authority(std::string_view authority, RemoteUrl& url) {
  if (const std::size_t at = authority.rfind('@'); at != authority.npos) {
    std::string_view login = authority.substr(0, at);
    if (const std::size_t colon = login.find(':'); colon != login.npos) {
      url.user = percent_decode(login.substr(0, colon));
      login.remove_prefix(colon + 1);
    }
    url.password = percent_decode(login);
    authority.remove_prefix(at + 1);
  }
  const std::size_t host_end = authority.starts_with('[') ? authority.find(']') : 0;
  url.port = cut_tail(authority, authority.find(':', host_end));
  url.host = authority;
}

} // namespace

RemoteUrl RemoteUrl::parse(std::string_view text) {
  RemoteUrl url{.text = std::string(text)};
  std::string_view rest = cut_tail(text, text.find(':'));
  url.scheme = to_lower(text);
  url.query = cut_tail(rest, rest.find('?'));
  if (rest.starts_with("//")) {
    const std::size_t end = std::min(rest.find('/', 2), rest.size());
    read_authority(rest.substr(2, end - 2), url);
    rest.remove_prefix(end);
  }
  url.path = rest;
  return url;
}

std::optional<unsigned> RemoteUrl::database() const {
  if (scheme == "redis") {
    return path.size() <= 1 ? 0 : parse_number<unsigned>(path.substr(1));
  }
  if (query.starts_with("db=")) {
    return parse_number<unsigned>(query.substr(3));
  }
  return query.empty() ? std::optional(0U) : std::nullopt;
}

bool starts_with_scheme(std::string_view word) {
  const std::size_t colon = word.find(':');
  return colon != word.npos && std::isalpha(static_cast<unsigned char>(word[0])) != 0 &&
         std::ranges::all_of(word.substr(0, colon), [](char c) {
           return is_identifier_char(c) || c == '+' || c == '-' || c == '.';
         });
}

std::string redact_url(std::string_view url) {
  const std::size_t colon = url.find(':');
  const std::size_t start = colon + (url.substr(colon + 1).starts_with("//") ? 3 : 1);
  std::string shown(url.substr(0, start));
  if (is_one_of(to_lower(url.substr(0, start + 1)), {"file:/", "file:///"})) {
    return std::string(url);
  }
  std::string_view rest = url.substr(start);
  // Up to the last "@" of all, since people leave a "/" or "?" in a password unencoded.
  if (const std::size_t at = rest.rfind('@'); at != rest.npos) {
    shown += masked;
    if (rest.find('?') < at) {
      return shown; // The "@" may as well be in a token in the query.
    }
    rest.remove_prefix(at);
  } else if (const std::string_view host = rest.substr(0, rest.find_first_of("/?"));
             !host.starts_with('[') && contains(host, ":") && !contains(host, "*") &&
             !parse_number<unsigned>(host.substr(host.find(':') + 1))) {
    return shown.append(masked); // A blank or a "|" in a password has cut the URL short.
  }
  const std::string_view query = cut_tail(rest, rest.find('?'));
  shown += rest;
  if (!query.empty()) {
    const bool harmless = query.starts_with("db=") && parse_number<unsigned>(query.substr(3));
    shown.append("?").append(harmless ? query : masked);
  }
  return shown;
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && percent_encode(name) == name;
}

std::string percent_encode(std::string_view text, std::string_view kept) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : text) {
    if (is_identifier_char(c) || c == '-' || c == '.' || c == '~' || has(kept, c)) {
      encoded += c;
    } else {
      const auto byte = static_cast<unsigned char>(c);
      encoded += {'%', digits[byte / 16], digits[byte % 16]};
    }
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '%') {
      const char* digits = text.data() + at + 1;
      if (at + 2 >= text.size() ||
          std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2 || byte == 0) {
        throw std::invalid_argument("a \"%\" starts no valid escape (write it as %25)");
      }
      at += 2;
    }
    decoded.push_back(static_cast<char>(byte));
  }
  return decoded;
}

} // namespace nvcc_lite
