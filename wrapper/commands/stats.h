// `nvcc-lite stats`: the counters for people, scripts and CI summaries.
#pragma once

#include "wrapper/commands/cache_admin.h"

namespace nvcc_lite {

enum class StatsFormat : std::uint8_t { text, json, markdown };

void show_stats(const Settings& settings, StatsFormat format);

// Shows the counters and the running steps every second, until the process is interrupted.
[[noreturn]] void watch_stats(const Settings& settings);

} // namespace nvcc_lite
