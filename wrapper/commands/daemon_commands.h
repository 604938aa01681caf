// The commands that look after the daemon and the cache: status, stop, clear and cleanup.
#pragma once

#include "wrapper/commands/config_sources.h"
#include "wrapper/commands/daemon_replies.h"
#include "wrapper/commands/format.h"

namespace nvcc_lite {

void show_status(const Settings& settings, bool json);
void stop_daemon(const ConfigSources& sources);
void clear_entries(const Settings& settings);
void clean_entries(const Settings& settings, std::optional<std::uint64_t> older_than);

// The daemon's load, then its `max_steps` longest-running steps.
std::vector<Section> activity_sections(DaemonStatus status, std::size_t max_steps);

} // namespace nvcc_lite
