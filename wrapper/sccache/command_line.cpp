#include "wrapper/sccache/command_line.h"

#include "common/protocol/address.h"
#include "common/stats/notices.h"
#include "common/util/files.h"
#include "common/util/paths.h"
#include "wrapper/client.h"
#include "wrapper/commands/cache_admin.h"
#include "wrapper/commands/format.h"
#include "wrapper/sccache/started_server.h"
#include "wrapper/sccache/statistics.h"
#include "wrapper/shim.h"

#include <CLI/CLI.hpp>

#include <fcntl.h>

namespace nvcc_lite::sccache {
namespace {

enum class Action : std::uint8_t {
  show,
  show_by_compiler,
  start,
  stop,
  zero,
  dist_status,
  version
};

void start_server(const Environment& environment, const Settings& settings) {
  print("sccache: Starting the server...\n");
  if (!ask_running_daemon({Command::flush, {settings}})) {
    output_of(ask_daemon({Command::flush, {settings}}));
    count_from_now(settings);
    remember_start(environment, settings);
  }
  if (!settings.log_file.empty()) {
    open_file(settings.log_file, O_WRONLY | O_CREAT); // Scripts print it when they end.
  }
  print("sccache: Listening on address " + DaemonAddress(settings).socket + '\n');
}

void stop_server(const Environment& environment, const Settings& settings) {
  print("Stopping sccache server...\n");
  if (!ask_running_daemon({Command::stop, {settings}})) {
    throw std::runtime_error("couldn't connect to server: none is running for " +
                             settings.cache_dir);
  }
  const std::string statistics = show_statistics(settings, Layout::by_language);
  count_from_now(settings);
  forget_start(environment);
  print(statistics);
}

// On standard error, since scripts read the statistics in sccache's layout.
void say_notices_of_compiles(const Config& config) {
  for (const std::string& notice : Notices(config.settings).recent()) {
    if (!has(config.notices, notice)) {
      say(notice);
    }
  }
}

void act(Action action, bool json, const Environment& environment) {
  if (action == Action::version) {
    // Scripts take the whole output for the version.
    print(std::string("sccache ").append(interface_version) + '\n');
    return say("this is nvcc-lite " NVCC_LITE_VERSION ", which follows that release's interface");
  }
  const Config config = load_settings(environment);
  std::ranges::for_each(config.notices, say);
  const Settings& settings = config.settings;
  switch (action) {
  case Action::start:
    return start_server(environment, settings);
  case Action::stop:
    stop_server(environment, settings);
    return say_notices_of_compiles(config);
  case Action::zero:
    output_of(ask_daemon({Command::flush, {settings}})); // A later --stop-server expects one.
    zero_statistics(settings);
    count_from_now(settings);
    std::fputs("Statistics zeroed.\n", stderr);
    return;
  case Action::dist_status:
    return print(R"({"Disabled":"disabled"})");
  default:
    const Layout text = action == Action::show ? Layout::by_language : Layout::by_compiler;
    print(show_statistics(settings, json ? Layout::json : text));
    return say_notices_of_compiles(config);
  }
}

} // namespace

int run_options(const Words& arguments, const Environment& environment) {
  CLI::App app("This is nvcc-lite, answering to sccache's options. See also nvcc-lite --help.\n"
               "To compile: sccache COMPILER [ARGUMENT...]\n",
               "sccache");
  std::vector<Action> actions;
  const auto add = [&](const char* flags, Action action, const char* help) {
    app.add_flag_callback(
        flags, [&actions, action] { actions.push_back(action); }, help);
  };
  add("-s,--show-stats", Action::show, "Show the counts since the server was started");
  add("--show-adv-stats", Action::show_by_compiler, "The same, by compiler");
  add("--start-server", Action::start, "Start the daemon");
  add("--stop-server", Action::stop, "Finish uploads, stop the daemon and show the counts");
  add("-z,--zero-stats", Action::zero, "Reset the counts");
  add("--dist-status", Action::dist_status, "Say that compiles are not distributed");
  add("-V,--version", Action::version, "Show the release that is followed");
  std::string format;
  app.add_option("--stats-format", format, "The counts' layout")
      ->check(CLI::IsMember({"text", "json"}));
  try {
    app.parse(Words(arguments.rbegin(), arguments.rend()));
    if (environment.get("SCCACHE_START_SERVER") == "1" && actions.empty()) {
      actions = {Action::start};
    }
    if (actions.size() != 1) {
      throw std::invalid_argument("expected one action, or a compiler (see sccache --help)");
    }
    act(actions[0], format == "json", environment);
    return 0;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const std::exception& error) {
    say(error.what());
    return 2;
  }
}

} // namespace nvcc_lite::sccache
