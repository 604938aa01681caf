// The `remote_storage` setting, in ccache's syntax.
//
//   setting   := { url { property | "@" attribute } }     parted by white space or "|"
//   property  := key ["=" value]                          no value means "true"
//   attribute := key ["=" value]                          values are percent-encoded
//
// Older versions of ccache wrote attributes without "@", and time-outs as bare milliseconds.
// No mistake in the setting stops a compile: the word is left out, and named as a problem.
#pragma once

#include "common/settings/remote_url.h"

#include <chrono>
#include <cstdint>
#include <utility>

namespace nvcc_lite {

// The built-in back end for a URL. With `helper_only` there is none.
enum class RemoteKind : std::uint8_t { file, http, redis, s3, running_helper, helper_only };
enum class RemoteLayout : std::uint8_t { subdirs, flat, bazel };

struct RemoteShard {
  std::string name; // Empty where there are no shards.
  double weight = 1;
  RemoteUrl url{};
};

struct S3Options {
  std::string endpoint;
  std::string region;
  std::string profile;
  std::string encryption;
  bool anonymous = false;
  bool instance_role = false;       // Whether the machine's metadata service may be asked for keys.
  std::optional<bool> virtual_host; // Whether the bucket is named in the host, or in the path.
};

struct RemoteSpec {
  using Duration = std::chrono::milliseconds;

  RemoteKind kind = RemoteKind::helper_only;
  std::vector<RemoteShard> shards; // At least one.
  bool read_only = false;
  std::optional<Duration> data_timeout;
  std::optional<Duration> request_timeout;
  Duration idle_timeout = std::chrono::minutes(10);
  std::string helper; // The program that serves the URL if it is installed; empty for none.
  std::vector<std::pair<std::string, std::string>> attributes; // As a helper gets them.

  // What the built-in back end makes of the attributes.
  Words built_in_problems;
  std::optional<Duration> connect_timeout;
  RemoteLayout layout = RemoteLayout::subdirs;
  Words headers; // "Name: value", the bearer token among them.
  bool keep_alive = true;
  bool update_mtime = false;
  std::optional<unsigned> umask;
  std::string key_prefix;
  std::chrono::seconds expiration{}; // 0 is never.
  S3Options s3;
};

// No problem's text holds a credential.
struct RemoteStorage {
  std::vector<RemoteSpec> specs;
  Words problems;
};

RemoteStorage parse_remote_storage(std::string_view text);

// The setting with every credential masked. It need not be valid.
std::string redact_remote_storage(std::string_view text);

} // namespace nvcc_lite
