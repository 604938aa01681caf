// Everything that the commands write as JSON. Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include "common/settings/config.h"
#include "wrapper/commands/build.h"
#include "wrapper/commands/cache_admin.h"

namespace nvcc_lite {

std::string stats_as_json(const Statistics& statistics, const Settings& settings);
std::string config_as_json(const Config& config);

// What page/report.js reads. It holds no "<", so it can stand inside a script element.
std::string build_as_page_data(const Build& build);

// In Chrome's trace event format, which Perfetto opens.
std::string build_as_trace(const Build& build);

} // namespace nvcc_lite
