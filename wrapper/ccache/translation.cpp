#include "wrapper/ccache/translation.h"

#include "common/paths.h"
#include "common/programs.h"
#include "wrapper/ccache/conf_file.h"
#include "wrapper/ccache/options.h"
#include "wrapper/shim.h"

#include <unistd.h>

namespace nvcc_lite::ccache {
namespace {

// The settings that this layer acts on by itself.
bool is_handled_here(std::string_view key) {
  return is_one_of(key, {"ceiling_dirs", "ceiling_markers", "compiler", "path", "safe_dirs"});
}

// There is one native base folder, so of a list, the one that holds the build is taken.
std::string choose_base_dir(const std::string& list, const std::string& folder) {
  const Words folders = split(list, ":");
  if (!std::ranges::all_of(folders, [](const std::string& path) { return path[0] == '/'; })) {
    throw std::invalid_argument('"' + list + "\" is not an absolute path");
  }
  const auto holder = std::ranges::find_if(folders, [&](const std::string& path) {
    return (folder + '/').starts_with(absolute_in(path, ""));
  });
  return holder != folders.end() ? *holder : folders.empty() ? "" : folders[0];
}

std::string native_value(std::string_view key, std::string value, const std::string& folder) {
  if (key == "max_size") {
    return std::to_string(parse_cache_size(value));
  }
  if (key == "base_dir") {
    return choose_base_dir(value, folder);
  }
  if (const auto level = parse_number<int>(value); level && key == "compression_level") {
    return std::to_string(*level == 0 ? Settings().compression_level
                                      : std::clamp(*level, -100, 19));
  }
  return value;
}

void translate_setting(Config& config, const Assignment& setting, const Environment& environment,
                       const std::string& folder) {
  const Option* option = find_option(setting.key);
  if (option == nullptr) {
    if (setting.origin == words_origin && find_setting(setting.key) != nullptr) {
      config.apply(setting);
    } else {
      // Nothing says that the value of a name like CCACHE_TOKEN is fit to show.
      config.ignored.push_back({setting.key, "(not shown)", setting.origin});
    }
  } else if (setting.key == "read_only_direct") {
    if (to_lower(setting.value) == "true") { // After read_only, in the order of the keys.
      config.apply({"read_only", "true", setting.origin});
    }
  } else if (!option->native.empty() && !(setting.key == "log_file" && setting.value == "syslog")) {
    try {
      config.apply({std::string(option->native),
                    native_value(setting.key, expanded_value(setting, environment), folder),
                    setting.origin});
    } catch (const std::invalid_argument& error) {
      throw ConfigError(setting.origin + ": " + setting.key + ": " + error.what());
    }
  } else if (!is_handled_here(setting.key)) {
    config.ignored.push_back(setting);
  }
}

bool holds_cache(const std::string& folder) {
  return access(CacheLayout(folder).root.c_str(), F_OK) == 0;
}

// Scripts archive ccache's default folder by name, and yet all names must agree on one cache. So
// the name that is called first chooses between the two defaults, and the others follow it.
bool takes_ccache_folder(const Sources& sources, CalledAs name) {
  return !sources.default_cache_dir.empty() &&
         (holds_cache(sources.default_cache_dir) ||
          (name == CalledAs::ccache && !holds_cache(sources.user_caches + "/nvcc-lite")));
}

} // namespace

std::uint64_t parse_cache_size(std::string_view text) {
  return parse_size(trim(text), std::uint64_t{1} << 30);
}

Config translate(const Sources& sources, const Environment& environment, const std::string& folder,
                 CalledAs name) {
  Config config;
  config.notices = sources.notices;
  for (const auto& entry : sources.settings) {
    translate_setting(config, entry.second, environment, folder);
  }
  // A native base_dir turns hash_dir off unless that has an origin. ccache's leaves it on.
  if (!config.settings.base_dir.empty()) {
    config.origins.try_emplace("hash_dir", config.origins.at("base_dir"));
  }
  if (config.settings.cache_dir.empty() && takes_ccache_folder(sources, name)) {
    config.settings.cache_dir = sources.default_cache_dir;
  }
  return config;
}

Effective::Effective(const Environment& environment, CalledAs name, const Words& words) {
  const std::string folder = current_folder();
  sources = gather(environment, folder, words);
  config = load_config(environment, folder, translate(sources, environment, folder, name));
  // What stands on the command line outranks nvcc-lite's own sources too.
  for (const auto& entry : sources.settings) {
    if (entry.second.origin == words_origin) {
      translate_setting(config, entry.second, environment, folder);
    }
  }
}

Config inherited_config(const Environment& environment) {
  const std::string folder = current_folder();
  return translate(gather(environment, folder), environment, folder, CalledAs::other);
}

Words translate_call(Words command, const Sources& sources, const Environment& environment) {
  command.erase(std::remove(command.begin() + 1, command.end(), "--ccache-skip"), command.end());
  if (std::string compiler = sources.value("compiler", environment); !compiler.empty()) {
    command[0] = std::move(compiler);
  }
  if (const std::string path = sources.value("path", environment); !path.empty()) {
    const auto program = find_program(command[0], path, current_folder());
    if (!program) {
      throw ConfigError(command[0] + ": no such compiler in " + path + " (set by " +
                        sources.settings.at("path").origin + ')');
    }
    command[0] = *program;
  }
  return command;
}

} // namespace nvcc_lite::ccache
