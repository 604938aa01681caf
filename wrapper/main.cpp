// The entry point: decides from its name and first argument what nvcc-lite was called as.
#include "common/util/paths.h"
#include "common/util/programs.h"
#include "wrapper/ccache/command_line.h"
#include "wrapper/commands.h"
#include "wrapper/commands/launch.h"
#include "wrapper/libtool.h"
#include "wrapper/preloading.h"
#include "wrapper/sccache/command_line.h"
#include "wrapper/sccache/started_server.h"
#include "wrapper/shim.h"
#include "wrapper/stacked_launchers.h"

namespace nvcc_lite {
namespace {

using ccache::CalledAs;

// A default in the bad value's place could empty a large cache, or upload from a pull request.
int compile_without_cache(const CacheSettingError& error, const Words& command,
                          const Environment& environment) {
  report_lost_cache(error.what(), command,
                    salvage_config(environment, current_folder()).config.settings);
  return run_compiler(command, environment);
}

int compile_as_sccache(const LaunchWords& launch, const Environment& environment) {
  try {
    Config config = sccache::load_settings(environment);
    for (const std::string& word : launch.settings) {
      const std::size_t equals = word.find('=');
      config.apply_if_known(
          {normalize_key(word.substr(0, equals)), word.substr(equals + 1), "command line"});
    }
    config.review_remote_storage(environment);
    return run_shim(launch.command, config, environment);
  } catch (const CacheSettingError& error) {
    return compile_without_cache(error, launch.command, environment);
  }
}

int compile_as(CalledAs name, const LaunchWords& launch, const Environment& environment) {
  Words command = launch.command;
  try {
    // ccache itself refuses to compile with such a mistake.
    const ccache::Sources sources = [&] {
      try {
        return ccache::gather(environment, current_folder(), launch.settings);
      } catch (const ConfigError& error) {
        if (name == CalledAs::ccache) {
          throw;
        }
        throw CacheSettingError(error.what());
      }
    }();
    command = ccache::translate_call(command, sources, environment);
    return run_shim(command, ccache::Effective(sources, environment, name).config, environment);
  } catch (const CacheSettingError& error) {
    return compile_without_cache(error, command, environment);
  }
}

int compile(LaunchWords launch, Environment environment) {
  if (environment.find(nested_variable)) {
    return run_compiler(launch.command, environment);
  }
  pass_through_wrappers(launch, environment);
  return launch.name == "sccache"
             ? compile_as_sccache(launch, environment)
             : compile_as(launch.name == "ccache" ? CalledAs::ccache : CalledAs::other, launch,
                          environment);
}

int answer_as_sccache(Words arguments, const Environment& environment) {
  if (arguments.size() > 1 && arguments[0] == "--") {
    arguments.erase(arguments.begin());
  } else if (arguments.empty() ||
             (arguments[0].starts_with('-') && !is_launcher_option(arguments[0]))) {
    return sccache::run_options(arguments, environment);
  }
  return compile(read_launch("sccache", arguments, environment), environment);
}

// A bad setting of ccache's stops no build under `run`, where each compile names the mistake, and
// none of the commands that help to mend it.
Config inherited_by(std::string_view command, const Environment& environment) {
  try {
    return ccache::inherited_config(environment);
  } catch (const ConfigError& error) {
    if (!is_one_of(command, {"run", "config", "doctor", "stop", "help"})) {
      throw;
    }
    if (command != "run") {
      say(error.what());
    }
    return {};
  }
}

int dispatch(Words arguments) {
  end_hand_over();
  const std::string program(file_name(arguments.at(0)));
  const Environment environment = program == "ccache"
                                      ? Environment::current()
                                      : without_ccache_in_front(Environment::current());
  if (program == "sccache") {
    return answer_as_sccache({arguments.begin() + 1, arguments.end()}, environment);
  }
  if (program != "ccache" && !program.starts_with("nvcc-lite")) {
    arguments[0] = program;
    // An nvcc that was not reached through a link calls this host compiler on temporary files,
    // whose results could never be hit.
    if (environment.find("_NVVM_BRANCH_")) {
      return run_compiler(arguments, environment);
    }
    return compile({.command = arguments}, environment);
  }
  arguments.erase(arguments.begin());
  const CalledAs name = program == "ccache" ? CalledAs::ccache : CalledAs::other;
  if (name == CalledAs::other) {
    if (arguments.empty() || is_one_of(arguments[0], {"-h", "--help", "-V", "--version"})) {
      return dispatch_command(arguments, environment, {});
    }
    if (!arguments[0].starts_with('-') && is_command(arguments[0])) {
      return dispatch_command(arguments, environment, inherited_by(arguments[0], environment));
    }
  }
  if (arguments.empty() || (arguments[0].starts_with('-') && !is_launcher_option(arguments[0]))) {
    return ccache::run_options(arguments, environment, name);
  }
  LaunchWords launch = read_launch(program, arguments, environment);
  launch.command = name == CalledAs::ccache ? launch.command : undo_libtools_guess(launch.command);
  return compile(std::move(launch), environment);
}

} // namespace
} // namespace nvcc_lite

int main(int argc, char** argv) {
  try {
    return nvcc_lite::dispatch({argv, argv + argc});
  } catch (const std::exception& error) {
    nvcc_lite::say(error.what());
    return 1;
  }
}
