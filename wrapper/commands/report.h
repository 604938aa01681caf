// `nvcc-lite report`: a build as one self-contained page, or as a trace.
#pragma once

#include "common/settings/settings.h"

namespace nvcc_lite {

struct ReportOptions {
  std::string page; // With neither file named, the page gets a default name.
  std::string trace;
  std::optional<std::uint64_t> since; // Seconds to look back; without it, the last build.
};

void write_report(const Settings& settings, ReportOptions options);

} // namespace nvcc_lite
