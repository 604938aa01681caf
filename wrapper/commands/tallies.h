// The flat counters, grouped into the hit rates that `stats` shows.
#pragma once

#include "common/stats/counters.h"

namespace nvcc_lite {

struct Tally {
  std::string name{};
  std::int64_t hits = 0;
  std::int64_t total = 0;
};

// A call is a hit if no compile step ran. Bypassed calls do not count.
Tally tally_calls(const Counters& counters);
std::vector<Tally> tally_steps(const Counters& counters); // In the order in which they run.
std::vector<Tally> tally_archs(const Counters& counters); // Oldest first.

// Those that occurred, the most frequent first.
std::vector<Bypass> counted_bypasses(const Counters& counters);

// Why calls were cached only as a whole, and how many.
std::map<Bypass, std::int64_t> whole_only_counts(const Counters& counters);

// Orders "sm_80" before "sm_100", and any other name last.
unsigned arch_rank(std::string_view name);

} // namespace nvcc_lite
