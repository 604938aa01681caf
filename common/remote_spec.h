// The `remote_storage` setting, in ccache's syntax.
//
//   setting   := { url { property | "@" attribute } }     parted by white space or "|"
//   property  := key ["=" value]                          no value means "true"
//   attribute := key ["=" value]                          values are percent-encoded
//
// Older versions of ccache wrote attributes without "@", and time-outs as bare milliseconds.
#pragma once

#include "common/remote_url.h"

#include <chrono>
#include <cstdint>
#include <utility>

namespace nvcc_lite {

enum class RemoteKind : std::uint8_t { file, http, redis, helper, running_helper };
enum class RemoteLayout : std::uint8_t { subdirs, flat, bazel };

struct RemoteShard {
  std::string name; // Empty where there are no shards.
  double weight = 1;
  RemoteUrl url{};
};

struct RemoteSpec {
  using Duration = std::chrono::milliseconds;

  RemoteKind kind = RemoteKind::helper;
  std::vector<RemoteShard> shards; // At least one.
  bool read_only = false;
  std::optional<Duration> connect_timeout;
  std::optional<Duration> data_timeout;
  Duration request_timeout = std::chrono::minutes(1);
  Duration idle_timeout = std::chrono::minutes(10);
  std::string helper; // Empty for ccache-storage-SCHEME.

  // Every attribute as a helper gets it, then those that the built-in back ends read.
  std::vector<std::pair<std::string, std::string>> attributes;
  RemoteLayout layout = RemoteLayout::subdirs;
  Words headers; // "Name: value", the bearer token among them.
  bool keep_alive = true;
  bool update_mtime = false;
  std::optional<unsigned> umask;
};

// Throws std::invalid_argument with a message that holds no credential.
std::vector<RemoteSpec> parse_remote_storage(std::string_view text);

// The setting with every credential masked. It need not be valid.
std::string redact_remote_storage(std::string_view text);

} // namespace nvcc_lite
