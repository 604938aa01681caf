#include "wrapper/commands/config_sources.h"

#include "common/paths.h"
#include "wrapper/shim.h"

namespace nvcc_lite {
namespace {

// Runs `action`, and says whether it went without a ConfigError.
template <typename Action>
bool attempt(Words& errors, Action action) {
  try {
    action();
    return true;
  } catch (const ConfigError& error) {
    errors.emplace_back(error.what());
    return false;
  }
}

// Applies the file's good lines, and says whether it had no others.
bool apply_good_lines(SalvagedConfig& salvaged, const std::string& path, SettingScope scope,
                      const std::string& home) {
  std::vector<Assignment> lines;
  bool sound = attempt(salvaged.errors, [&] { lines = read_config_file(path); });
  for (Assignment& line : lines) {
    const SettingRow* row = find_setting(line.key);
    if (row != nullptr && (scope == SettingScope::user || row->scope == scope)) {
      line.value = line.value.starts_with("~/") ? home + line.value.substr(1) : line.value;
      sound = attempt(salvaged.errors, [&] { salvaged.config.apply(line); }) && sound;
    }
  }
  return sound;
}

} // namespace

Config ConfigSources::load() const {
  return load_config(environment, current_folder(), inherited);
}

Config ConfigSources::load_and_warn() const {
  Config config = load();
  for (const std::string& notice : config.notices) {
    say(notice);
  }
  return config;
}

// The good lines of a bad file count as inherited, and load_config is not shown the bad sources.
SalvagedConfig ConfigSources::salvage() const {
  SalvagedConfig salvaged{inherited};
  Environment sound = environment;
  std::string folder = current_folder();
  const std::string home = environment.get("HOME");
  if (!apply_good_lines(salvaged, user_config_path(environment), SettingScope::user, home)) {
    sound.set("NVCC_LITE_CONFIG", "/dev/null");
  }
  if (const auto path = find_upward(folder, project_file_name);
      path && !apply_good_lines(salvaged, *path, SettingScope::project, home)) {
    folder.clear();
  }
  for (const SettingRow& row : setting_rows()) {
    const Assignment variable{std::string(row.key), environment.get(row.variable),
                              std::string(row.variable)};
    if (!variable.value.empty() && !attempt(salvaged.errors, [&] { Config().apply(variable); })) {
      sound.unset(row.variable);
    }
  }
  salvaged.config = load_config(sound, folder, salvaged.config);
  return salvaged;
}

std::string origin_of(const Config& config, const SettingRow& row) {
  const auto found = config.origins.find(row.key);
  return found == config.origins.end() ? "default" : found->second;
}

} // namespace nvcc_lite
