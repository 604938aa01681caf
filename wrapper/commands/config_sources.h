// The configuration as the commands load it.
#pragma once

#include "common/settings/config.h"

namespace nvcc_lite {

struct ConfigSources {
  Environment environment;
  Config inherited;

  // Prints the notices. Throws ConfigError.
  Settings load() const;

  // What can be read. A variable that looks like ours and is not counts as ignored.
  SalvagedConfig salvage() const;
};

// "file:line", a variable's name, or "default".
std::string origin_of(const Config& config, const SettingRow& row);

} // namespace nvcc_lite
