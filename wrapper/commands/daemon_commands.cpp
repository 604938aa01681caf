#include "wrapper/commands/daemon_commands.h"

#include "common/settings/values.h"
#include "common/util/cache_layout.h"
#include "common/util/paths.h"
#include "wrapper/client.h"
#include "wrapper/commands/cache_admin.h"
#include "wrapper/shim.h"

namespace nvcc_lite {
namespace {

std::string no_daemon(const Settings& settings) {
  return "No daemon is running for " + printable(settings.cache_dir) + '.';
}

void show_remainder(const Settings& settings) {
  const Statistics left = read_statistics(settings);
  print("The cache now holds " + format_size(left.bytes) + " in " +
        count_of(static_cast<std::int64_t>(left.files), "entry", "entries") + ".\n");
}

} // namespace

std::vector<Section> activity_sections(DaemonStatus status, std::size_t max_steps) {
  Section load{"Now",
               {{"Compiles", std::to_string(status.requests)},
                {"Steps running", std::to_string(status.running.size()),
                 "of " + count_of(status.jobs, "job slot")},
                {"Steps waiting", std::to_string(status.waiting)},
                {"Memory reserved", format_size(status.memory_reserved_bytes),
                 "of " + format_size(status.memory_budget_bytes)},
                {"Parked processes", std::to_string(status.parked),
                 status.parked == 0 ? "" : "holding " + format_size(status.parked_bytes)}}};
  if (status.kept_page_bytes != 0) {
    load.rows.push_back({"Huge pages kept", format_size(status.kept_page_bytes)});
  }
  if (status.uploads != 0) {
    load.rows.push_back({"Uploads waiting", std::to_string(status.uploads)});
  }

  Section steps{"Running"};
  std::ranges::sort(status.running, std::greater(), &RunningStep::seconds);
  for (const RunningStep& step : status.running) {
    if (steps.rows.size() == max_steps) {
      steps.rows.push_back(
          {"and " + std::to_string(status.running.size() - max_steps) + " more", ""});
      break;
    }
    steps.rows.push_back({step.step + ' ' + step.arch, format_seconds(step.seconds),
                          std::string(file_name(step.source))});
  }
  return {load, steps};
}

void show_status(const Settings& settings, bool json) {
  if (json) {
    print(ask_status_as_json(settings));
    return;
  }
  const std::optional<DaemonStatus> status = ask_status(settings);
  if (!status) {
    print(no_daemon(settings) + " The next compile starts one.\n");
    return;
  }
  std::vector<Section> sections{{"Daemon",
                                 {{"Process", std::to_string(status->pid)},
                                  {"Version", status->version},
                                  {"Up for", format_seconds(status->uptime_seconds)},
                                  {"Own memory", format_size(status->resident_bytes)},
                                  {"Cache folder", status->cache_dir},
                                  {"Log", CacheLayout(status->cache_dir).log()}}}};
  append(sections, activity_sections(*status, status->running.size()));
  print(as_text(sections));
}

void stop_daemon(const ConfigSources& sources) {
  const SalvagedConfig salvaged = sources.salvage();
  std::ranges::for_each(salvaged.errors, say);
  const Settings& settings = salvaged.config.settings;
  if (salvaged.errors.empty()) {
    finish_unsent_uploads(settings);
  }
  const std::optional<Reply> reply = ask_running_daemon({Command::stop, {settings}});
  print(reply ? output_of(*reply) + "The daemon has stopped.\n" : no_daemon(settings) + '\n');
}

void clear_entries(const Settings& settings) {
  clear_cache(settings);
  show_remainder(settings);
}

void clean_entries(const Settings& settings, std::optional<std::uint64_t> older_than) {
  if (older_than) {
    evict_older_than(settings, *older_than);
  } else {
    cleanup_cache(settings);
  }
  show_remainder(settings);
}

} // namespace nvcc_lite
