#include "wrapper/commands/report.h"

#include "common/util/files.h"
#include "wrapper/commands/format.h"
#include "wrapper/commands/json_views.h"
#include "wrapper/commands/worktree.h"
#include "wrapper/shim.h"

#include <ctime>

namespace nvcc_lite {
namespace {

// CMake joins the files of page/ into this one string.
constexpr const char* page_template =
#include "report_page.inc"
    ;

std::vector<CompileRecord> chosen_calls(const Settings& settings,
                                        std::optional<std::uint64_t> since) {
  std::vector<CompileRecord> calls =
      Worktrees(current_folder()).without_siblings(read_recent_calls(settings));
  const auto now = static_cast<double>(std::time(nullptr));
  calls = since ? calls_since(std::move(calls), now - static_cast<double>(*since))
                : last_build(std::move(calls));
  if (calls.empty()) {
    throw std::runtime_error("no build is recorded in " + settings.cache_dir +
                             (since
                                  ? " for that time (try a longer --since)"
                                  : " (build through nvcc-lite first, with the stats setting on)"));
  }
  return calls;
}

} // namespace

void write_report(const Settings& settings, ReportOptions options) {
  if (options.page.empty() && options.trace.empty()) {
    options.page = "nvcc-lite-report.html";
  }
  if (options.page == options.trace) {
    throw std::runtime_error("-o and --trace name the same file (give each its own)");
  }
  const Build build(chosen_calls(settings, options.since));
  Words written;
  if (!options.page.empty()) {
    write_file(options.page, replace_all(page_template, "{{data}}", build_as_page_data(build)));
    written.push_back(options.page);
  }
  if (!options.trace.empty()) {
    write_file(options.trace, build_as_trace(build));
    written.push_back(options.trace);
  }
  // On standard error, since a file may be /dev/stdout.
  say("wrote " + printable(join(written, " and ")) + ": " +
      count_of(static_cast<std::int64_t>(build.calls.size()), "call") + " in " +
      format_seconds(build.seconds) + ", from " +
      format_time(static_cast<std::int64_t>(build.start)));
}

} // namespace nvcc_lite
