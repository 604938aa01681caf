#include "common/remote_spec.h"

#include <array>
#include <cmath>
#include <stdexcept>

namespace nvcc_lite {
namespace {

constexpr std::string_view separators = " \t\r\n\v\f|";
constexpr std::size_t max_servers = 256;

// No message quotes the setting: a mistyped word may be part of a password.
void require(bool holds, std::string_view otherwise) {
  if (!holds) {
    throw std::invalid_argument(std::string(otherwise));
  }
}

struct Option {
  explicit Option(std::string_view word) : is_attribute(word.starts_with('@')) {
    word.remove_prefix(is_attribute ? 1 : 0);
    const std::size_t equals = word.find('=');
    spelling = word.substr(0, equals);
    key = to_lower(spelling);
    value = equals == word.npos ? "true" : word.substr(equals + 1);
  }

  bool is_secret() const { return is_one_of(key, {"bearer-token", "header"}); }
  bool is_harmless() const {
    return is_one_of(key, {"connect-timeout", "data-timeout", "helper", "idle-timeout",
                           "keep-alive", "layout", "operation-timeout", "read-only",
                           "request-timeout", "shards", "share-hits", "umask", "update-mtime"});
  }

  bool is_attribute;
  std::string spelling;
  std::string key;
  std::string value;
};

bool read_switch(std::string_view value) {
  const std::string word = to_lower(value);
  require(word == "true" || word == "false", "expected true or false");
  return word == "true";
}

RemoteSpec::Duration read_timeout(std::string_view value, bool may_be_zero = false) {
  constexpr double day = 86'400'000;
  constexpr std::array<std::pair<std::string_view, double>, 6> units{
      {{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}, {"d", day}, {"", 1}}};
  const std::string text = to_lower(value);
  const auto* unit =
      std::ranges::find_if(units, [&](const auto& each) { return text.ends_with(each.first); });
  const auto count = parse_number<double>(text.substr(0, text.size() - unit->first.size()));
  const double milliseconds = count.value_or(-1) * unit->second;
  require(milliseconds >= (may_be_zero ? 0 : 1) && milliseconds <= 365 * day,
          "expected a time from 1ms to 365d, such as 500ms, 10s or 1m");
  return RemoteSpec::Duration(static_cast<std::int64_t>(milliseconds));
}

std::vector<RemoteShard> read_shards(std::string_view value) {
  std::vector<RemoteShard> shards;
  for (const std::string& item : split(value, ", ")) {
    const std::size_t open = item.find('(');
    RemoteShard& shard = shards.emplace_back(RemoteShard{item.substr(0, open)});
    if (open != item.npos) {
      shard.weight =
          parse_number<double>(item.substr(open + 1, item.size() - open - 2)).value_or(-1);
      require(open > 0 && item.ends_with(')') && shard.weight >= 0 && std::isfinite(shard.weight),
              "expected names with optional weights, such as a(3),b,c(1.5)");
    }
  }
  require(!shards.empty(), "expected at least one shard name");
  return shards;
}

std::string header_line(std::string_view name, std::string_view value) {
  require(!name.empty() &&
              std::ranges::all_of(name, [](char c) { return is_identifier_char(c) || c == '-'; }),
          "expected header=NAME=VALUE, with letters, digits and \"-\" in the name");
  require(!is_one_of(to_lower(name), {"content-length", "transfer-encoding"}),
          "a header may not set the length or framing of a request");
  require(std::ranges::none_of(value, [](unsigned char c) { return c < ' ' || c == 0x7f; }),
          "a header or token may not hold a line break or another control character");
  return std::string(name).append(": ").append(value);
}

bool read_property(const std::string& key, const std::string& value, RemoteSpec& spec) {
  if (key == "read-only") {
    spec.read_only = read_switch(value);
  } else if (key == "shards") {
    spec.shards = read_shards(value);
  } else if (key == "connect-timeout") {
    spec.connect_timeout = read_timeout(value);
  } else if (key == "data-timeout") {
    spec.data_timeout = read_timeout(value);
  } else if (key == "request-timeout" || key == "operation-timeout") {
    spec.request_timeout = read_timeout(value);
  } else if (key == "idle-timeout") {
    spec.idle_timeout = read_timeout(value, true);
  } else if (key == "helper") {
    require(value.starts_with('/') || (!value.empty() && !contains(value, "/")),
            "expected a program's name or its absolute path");
    spec.helper = value;
  } else {
    return key == "share-hits"; // Retired by ccache.
  }
  return true;
}

void read_attribute(const std::string& key, const std::string& value, RemoteSpec& spec) {
  if (key == "layout") {
    const std::string name = to_lower(value);
    require(name == "subdirs" || name == "flat" ||
                (name == "bazel" && spec.kind == RemoteKind::http),
            "the layout must be subdirs or flat, or bazel over HTTP");
    spec.layout = name == "flat"    ? RemoteLayout::flat
                  : name == "bazel" ? RemoteLayout::bazel
                                    : RemoteLayout::subdirs;
  } else if (key == "bearer-token") {
    spec.headers.push_back(header_line("Authorization", "Bearer " + value));
  } else if (key == "header") {
    const std::size_t equals = value.find('=');
    spec.headers.push_back(
        header_line(equals == value.npos ? "" : value.substr(0, equals), value.substr(equals + 1)));
  } else if (key == "keep-alive") {
    spec.keep_alive = read_switch(value);
  } else if (key == "update-mtime") {
    spec.update_mtime = read_switch(value);
  } else if (key == "umask") {
    unsigned mask = 0;
    const char* end = value.data() + value.size();
    const auto result = std::from_chars(value.data(), end, mask, 8);
    require(result.ec == std::errc() && result.ptr == end && mask <= 0777,
            "the umask must be an octal number, such as 002");
    spec.umask = mask;
  } else {
    // Any other attribute is meant for a helper, but a misplaced property must not pass unseen.
    require(key != "read-only", "write read-only without \"@\"");
  }
}

RemoteKind kind_of(std::string_view scheme) {
  if (scheme == "http" || scheme == "https") {
    return RemoteKind::http;
  }
  if (scheme == "redis" || scheme == "redis+unix") {
    return RemoteKind::redis;
  }
  return scheme == "file"   ? RemoteKind::file
         : scheme == "crsh" ? RemoteKind::running_helper
                            : RemoteKind::helper;
}

void check_url(const RemoteUrl& url, RemoteKind kind) {
  if (kind == RemoteKind::helper) {
    return;
  }
  if (kind == RemoteKind::http || url.scheme == "redis") {
    require(!url.host.empty() && !contains(url.text, "#") &&
                (url.port.empty() || parse_number<std::uint16_t>(url.port).value_or(0) > 0),
            "expected SCHEME://HOST[:PORT] (percent-encode any / ? # in a password)");
  } else {
    require(percent_decode(url.path).starts_with('/') && is_one_of(url.host, {"", "localhost"}),
            "expected an absolute path on this machine, as in file:/shared/cache");
    require(kind == RemoteKind::redis || url.query.empty(), "write a \"?\" in a path as %3F");
  }
  require(kind != RemoteKind::redis || url.database(),
          "expected a database number, as in redis://HOST/1 or redis+unix:/PATH?db=1");
}

// Reads the URL at `words[at]` with its options, and leaves `at` on the word that is to blame if
// it throws.
RemoteSpec read_spec(const Words& words, std::size_t& at) {
  require(starts_with_scheme(words[at]),
          "expected a URL, such as file:/shared/cache, https://HOST/PATH or redis://HOST");
  const std::size_t first = at;
  const std::string& url = words[first];
  RemoteSpec spec;
  std::vector<std::size_t> attribute_words;
  for (++at; at < words.size() && !starts_with_scheme(words[at]); ++at) {
    const Option option(words[at]);
    std::string value = percent_decode(option.value);
    if (option.is_attribute || !read_property(option.key, value, spec)) {
      require(option.is_attribute || option.is_harmless() || option.is_secret(),
              "not a property (try read-only, shards, data-timeout, request-timeout, idle-timeout "
              "or helper; an attribute starts with \"@\", and a space in a value is %20)");
      spec.attributes.emplace_back(option.spelling, std::move(value));
      attribute_words.push_back(at);
    }
  }
  const std::size_t end = std::exchange(at, first);

  const bool sharded = !spec.shards.empty();
  require(!sharded || contains(url, "*"), "a URL with shards needs a \"*\" for their names");
  spec.shards.resize(std::max<std::size_t>(spec.shards.size(), 1));
  if (spec.helper.empty()) {
    spec.kind = kind_of(to_lower(url.substr(0, url.find(':'))));
  }
  for (RemoteShard& shard : spec.shards) {
    // The last one, since a password may hold a "*" too.
    shard.url =
        RemoteUrl::parse(sharded ? std::string(url).replace(url.rfind('*'), 1, shard.name) : url);
    check_url(shard.url, spec.kind);
  }
  if (spec.kind != RemoteKind::helper) {
    for (std::size_t index = 0; index < attribute_words.size(); ++index) {
      at = attribute_words[index];
      read_attribute(to_lower(spec.attributes[index].first), spec.attributes[index].second, spec);
    }
  }
  at = end;
  return spec;
}

} // namespace

std::vector<RemoteSpec> parse_remote_storage(std::string_view text) {
  const Words words = split(text, separators);
  std::vector<RemoteSpec> specs;
  std::size_t servers = 0;
  for (std::size_t at = 0; at < words.size();) {
    try {
      servers += specs.emplace_back(read_spec(words, at)).shards.size();
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument("word " + std::to_string(at + 1) + ": " + error.what());
    }
    require(servers <= max_servers, "more than 256 servers are named");
  }
  return specs;
}

std::string redact_remote_storage(std::string_view text) {
  Words words = split(text, separators);
  for (std::string& word : words) {
    const Option option(word);
    if (starts_with_scheme(word)) {
      word = redact_url(word);
    } else if (!option.is_harmless()) {
      const bool named = option.is_secret() || (option.is_attribute && contains(word, "="));
      word = word.substr(0, named ? word.find('=') + 1 : 0).append(masked);
    }
  }
  return join(words, " ");
}

} // namespace nvcc_lite
