// The native counters under ccache's names, and in the layouts that scripts parse.
#pragma once

#include "common/settings/config.h"
#include "wrapper/ccache/sources.h"
#include "wrapper/commands/cache_admin.h"

namespace nvcc_lite::ccache {

// Every counter that `ccache --print-stats` lists.
Counters translate_counters(const Statistics& statistics, const Settings& settings);

std::string as_tab_lines(const Counters& counters);
std::string as_json(const Counters& counters);

// What `ccache -s` shows, with `verbosity` times -v.
std::string summary(const Statistics& statistics, const Config& config, const Sources& sources,
                    int verbosity);

// "5.0 GB" or "2.0 GiB", as the size was most likely given.
std::string format_cache_size(std::uint64_t bytes);

} // namespace nvcc_lite::ccache
