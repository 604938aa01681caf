// `nvcc-lite config`: showing and changing the settings.
#pragma once

#include "wrapper/commands/config_sources.h"

namespace nvcc_lite {

// Shows what can be read even if something cannot, and then returns 1.
int show_config(const ConfigSources& sources, bool json);
void show_setting(const ConfigSources& sources, std::string_view key);

// Writes to the user's file, whatever else in the configuration is bad.
void change_setting(const ConfigSources& sources, std::string_view key, std::string_view value);

} // namespace nvcc_lite
