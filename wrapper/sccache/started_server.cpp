#include "wrapper/sccache/started_server.h"

#include "common/protocol/address.h"
#include "common/util/codec.h"
#include "common/util/files.h"
#include "common/util/paths.h"
#include "wrapper/sccache/translation.h"
#include "wrapper/shim.h"

namespace nvcc_lite::sccache {
namespace {

struct Start {
  std::string socket{};
  Environment variables{};

  static auto fields(auto& self) { return std::tie(self.socket, self.variables); }
};

// Scripts keep two servers apart by their addresses.
std::string start_file(const Environment& environment) {
  const std::string runtime = environment.get("NVCC_LITE_RUNTIME_DIR");
  const std::string server = environment.get("HOME") + '\n' +
                             environment.first_of({"SCCACHE_SERVER_UDS", "SCCACHE_SERVER_PORT"});
  return private_folder(runtime.starts_with('/') ? runtime : "/tmp") + "/sccache-" +
         std::to_string(std::hash<std::string>()(server));
}

bool is_path(std::string_view variable) {
  return is_one_of(variable, {"SCCACHE_CONF", "SCCACHE_DIR", "SCCACHE_ERROR_LOG"});
}

bool is_kept(std::string_view variable, std::string_view value) {
  const bool per_call =
      is_one_of(variable, {"SCCACHE_C_CUSTOM_CACHE_BUSTER", "SCCACHE_DIRECT", "SCCACHE_EXTRAFILES",
                           "SCCACHE_NO_CACHE", "SCCACHE_RECACHE"});
  const bool secret =
      contains_any(variable, {"PASSWORD", "TOKEN", "CONNECTION_STRING", "URL", "SECRET"}) ||
      contains_any(value, {"@", "?"});
  return variable.starts_with("SCCACHE_") && !value.empty() && !per_call &&
         (is_path(variable) || !secret);
}

std::optional<Start> recall(const Environment& environment) {
  try {
    const auto bytes = read_file(start_file(environment));
    const auto start = bytes ? std::optional(decode<Start>(*bytes)) : std::nullopt;
    return start && access(start->socket.c_str(), F_OK) == 0 ? start : std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt; // A fault in the private folder is reported when the daemon is sought.
  }
}

Config load_from(const Environment& environment) {
  const std::string folder = current_folder();
  return load_config(environment, folder, translate(environment, folder, CalledAs::sccache));
}

} // namespace

void remember_start(const Environment& environment, const Settings& settings) {
  Start start{DaemonAddress(settings).socket};
  for (const std::string& entry : environment.entries) {
    const std::string variable = entry.substr(0, entry.find('='));
    if (const std::string value = environment.get(variable); is_kept(variable, value)) {
      start.variables.set(variable,
                          is_path(variable) ? absolute_in(current_folder(), value) : value);
    }
  }
  replace_file(start_file(environment), encode(start), 0600);
}

void forget_start(const Environment& environment) {
  unlink(start_file(environment).c_str());
}

Config load_settings(const Environment& environment) {
  if (const std::optional<Start> start = recall(environment)) {
    Environment merged = environment;
    for (const std::string& entry : start->variables.entries) {
      const std::string variable = entry.substr(0, entry.find('='));
      // A relative path means what it meant where the server was started.
      if (const std::string own = environment.get(variable);
          own.empty() || (is_path(variable) && !own.starts_with('/'))) {
        merged.set(variable, start->variables.get(variable));
      }
    }
    if (Config config = load_from(merged); DaemonAddress(config.settings).socket == start->socket) {
      return config;
    }
  }
  return load_from(environment);
}

} // namespace nvcc_lite::sccache
