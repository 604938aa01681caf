#include "wrapper/commands/config_sources.h"

#include "common/util/programs.h"
#include "wrapper/shim.h"

namespace nvcc_lite {

Settings ConfigSources::load() const {
  const Config config = load_config(environment, current_folder(), inherited);
  for (const std::string& notice : config.notices) {
    say(notice);
  }
  return config.settings;
}

SalvagedConfig ConfigSources::salvage() const {
  SalvagedConfig salvaged = salvage_config(environment, current_folder(), inherited);
  for (const std::string& entry : environment.entries) {
    const std::string name = entry.substr(0, entry.find('='));
    if (name.starts_with("NVCC_LITE_") && !is_one_of(name, {"NVCC_LITE_CONFIG", nested_variable}) &&
        std::ranges::count(setting_rows(), name, &SettingRow::variable) == 0) {
      salvaged.config.ignored.push_back({name, "", "environment"});
    }
  }
  return salvaged;
}

std::string origin_of(const Config& config, const SettingRow& row) {
  const auto found = config.origins.find(row.key);
  return found == config.origins.end() ? "default" : found->second;
}

} // namespace nvcc_lite
