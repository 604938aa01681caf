// The entry point: decides from its name and first argument what nvcc-lite was called as.
#include "common/paths.h"
#include "common/programs.h"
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
  say(std::string(error.what()) + "; compiling without the cache");
  return run_compiler(command, environment);
}

// `words` are the KEY=VALUE settings that stood before the compiler's name.
int compile(const Words& command, const Words& words, const Environment& environment,
            CalledAs name) {
  if (environment.find(nested_variable)) {
    return run_compiler(command, environment);
  }
  try {
    const ccache::Effective effective(environment, name, words);
    return run_shim(ccache::translate_call(command, effective.sources, environment),
                    effective.config, environment);
  } catch (const CacheSettingError& error) {
    const ccache::Sources sources = ccache::gather(environment, current_folder(), words);
    return compile_without_cache(error, ccache::translate_call(command, sources, environment),
                                 environment);
  }
}

int answer_as_sccache(Words arguments, const Environment& environment) {
  if (arguments.size() > 1 && arguments[0] == "--") {
    arguments.erase(arguments.begin());
  } else if (arguments.empty() ||
             (arguments[0].starts_with('-') && !is_launcher_option(arguments[0]))) {
    return sccache::run_options(arguments, environment);
  }
  const LaunchWords launch = read_launch("sccache", arguments, environment);
  if (environment.find(nested_variable)) {
    return run_compiler(launch.command, environment);
  }
  try {
    Config config = sccache::load_settings(environment);
    for (const std::string& word : launch.settings) {
      const std::size_t equals = word.find('=');
      config.apply(
          {normalize_key(word.substr(0, equals)), word.substr(equals + 1), "command line"});
    }
    config.review_remote_storage(environment);
    return run_shim(launch.command, config, environment);
  } catch (const CacheSettingError& error) {
    return compile_without_cache(error, launch.command, environment);
  }
}

// A bad setting of ccache's stops no build under `run`. Each compile in it names the mistake.
Config inherited_by(std::string_view command, const Environment& environment) {
  try {
    return ccache::inherited_config(environment);
  } catch (const CacheSettingError&) {
    if (command != "run") {
      throw;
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
    return compile(arguments, {}, environment, CalledAs::other);
  }
  arguments.erase(arguments.begin());
  const CalledAs name = program == "ccache" ? CalledAs::ccache : CalledAs::other;
  if (name == CalledAs::other) {
    if (arguments.empty() || is_one_of(arguments[0], {"-h", "--help", "-V", "--version"})) {
      return run_command(arguments, environment, {});
    }
    if (!arguments[0].starts_with('-') && is_command(arguments[0])) {
      return run_command(arguments, environment, inherited_by(arguments[0], environment));
    }
  }
  if (arguments.empty() || (arguments[0].starts_with('-') && !is_launcher_option(arguments[0]))) {
    return ccache::run_options(arguments, environment, name);
  }
  const LaunchWords launch = read_launch(program, arguments, environment);
  return compile(name == CalledAs::ccache ? launch.command : undo_libtools_guess(launch.command),
                 launch.settings, environment, name);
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
