// The configuration as the commands load it: whole, or as much of it as can be read.
#pragma once

#include "common/config.h"

namespace nvcc_lite {

struct SalvagedConfig {
  Config config;
  Words errors{}; // One for each value or file that was left out.
};

struct ConfigSources {
  Environment environment;
  Config inherited;

  // Both throw ConfigError. The second prints the notices.
  Config load() const;
  Config load_and_warn() const;

  // For the commands that must work while a setting is bad.
  SalvagedConfig salvage() const;
};

// "file:line", a variable's name, or "default".
std::string origin_of(const Config& config, const SettingRow& row);

} // namespace nvcc_lite
