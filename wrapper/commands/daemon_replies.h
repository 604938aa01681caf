// The daemon's answers to `status`, `explain --keys` and `doctor`, as values.
#pragma once

#include "common/protocol/finding.h"
#include "common/protocol/protocol.h"
#include "wrapper/commands/format.h"

namespace nvcc_lite {

struct RunningStep {
  std::string source;
  std::string step;
  std::string arch;
  double seconds = 0;
};

struct DaemonStatus {
  std::int64_t pid = 0;
  std::string version;
  std::string cache_dir;
  double uptime_seconds = 0;
  std::uint64_t resident_bytes = 0;
  std::int64_t jobs = 0;
  std::uint64_t memory_budget_bytes = 0;
  std::uint64_t memory_reserved_bytes = 0;
  std::int64_t parked = 0; // Processes.
  std::uint64_t parked_bytes = 0;
  std::uint64_t kept_page_bytes = 0; // Huge pages that wait for the next step.
  std::int64_t requests = 0;         // Compiles in progress.
  std::int64_t waiting = 0;          // Steps queued.
  std::int64_t uploads = 0;
  std::vector<RunningStep> running;
};

// These never start a daemon. The JSON is the daemon's own, with "alive" added.
std::optional<DaemonStatus> ask_status(const Settings& settings);
std::string ask_status_as_json(const Settings& settings);

// A section for each key of that unit's last compile. Starts the daemon if need be.
std::vector<Section> ask_keys(const Settings& settings, const std::string& source,
                              const std::string& output);

// `request` is a Command::doctor. Starts the daemon if need be.
std::vector<Finding> ask_findings(const Request& request);

} // namespace nvcc_lite
