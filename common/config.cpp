#include "common/config.h"

#include "common/files.h"
#include "common/paths.h"

namespace nvcc_lite {
namespace {

std::string xdg_folder(const Environment& environment, std::string_view variable,
                       std::string_view below_home) {
  if (std::string folder = environment.get(variable); folder.starts_with('/')) {
    return folder;
  }
  const std::string home = environment.get("HOME");
  return home.empty() ? "" : home + '/' + std::string(below_home);
}

void apply_file(Config& config, const std::string& path, SettingScope scope,
                const Environment& environment) {
  for (Assignment& assignment : read_config_file(path)) {
    const SettingRow* row = find_setting(assignment.key);
    if (row == nullptr) {
      config.notices.push_back(assignment.origin + ": \"" + assignment.key +
                               "\" is not a setting and is ignored (see nvcc-lite config)");
    } else if (scope == SettingScope::project && row->scope != scope) {
      config.notices.push_back(assignment.origin + ": a project file may not set " +
                               assignment.key + "; it is ignored (set " +
                               std::string(row->variable) + " instead)");
    } else {
      if (assignment.value.starts_with("~/")) {
        assignment.value = environment.get("HOME") + assignment.value.substr(1);
      }
      config.apply(assignment);
    }
  }
}

} // namespace

void Config::apply(const Assignment& assignment) {
  const SettingRow* row = find_setting(assignment.key);
  if (row == nullptr) {
    throw ConfigError('"' + assignment.key + "\" is not a setting (see nvcc-lite config)");
  }
  try {
    row->read(settings, trim(assignment.value));
  } catch (const std::invalid_argument& error) {
    const bool named = assignment.origin == row->variable;
    throw ConfigError(assignment.origin + (named ? "" : ": " + assignment.key) + ": " +
                      error.what());
  }
  origins[assignment.key] = assignment.origin;
}

std::string user_config_path(const Environment& environment) {
  if (std::string path = environment.get("NVCC_LITE_CONFIG"); !path.empty()) {
    return path;
  }
  const std::string folder = xdg_folder(environment, "XDG_CONFIG_HOME", ".config");
  return folder.empty() ? "" : folder + "/nvcc-lite/nvcc-lite.conf";
}

Config load_config(const Environment& environment, const std::string& folder, Config inherited) {
  Config config = std::move(inherited);
  if (const std::string path = user_config_path(environment); !path.empty()) {
    apply_file(config, path, SettingScope::user, environment);
  }
  if (const auto path = find_upward(folder, project_file_name)) {
    apply_file(config, *path, SettingScope::project, environment);
  }
  for (const SettingRow& row : setting_rows()) {
    if (std::string value = environment.get(row.variable); !value.empty()) {
      config.apply({std::string(row.key), std::move(value), std::string(row.variable)});
    }
  }

  Settings& settings = config.settings;
  if (!settings.base_dir.empty() && !config.origins.contains("hash_dir")) {
    settings.hash_dir = false;
  }
  if (settings.runtime_dir.empty()) {
    settings.runtime_dir = "/tmp";
  }
  if (settings.temp_dir.empty()) {
    const std::string temporary = environment.get("TMPDIR");
    settings.temp_dir = temporary.starts_with('/') ? temporary : "/tmp";
  }
  if (const std::string caches = xdg_folder(environment, "XDG_CACHE_HOME", ".cache");
      settings.cache_dir.empty() && !caches.empty()) {
    settings.cache_dir = caches + "/nvcc-lite";
  }
  return config;
}

} // namespace nvcc_lite
