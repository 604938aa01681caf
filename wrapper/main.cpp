// The entry point: decides from its name and first argument what nvcc-lite was called as.
#include "common/paths.h"
#include "common/programs.h"
#include "wrapper/ccache/command_line.h"
#include "wrapper/commands.h"
#include "wrapper/commands/launch.h"
#include "wrapper/shim.h"

namespace nvcc_lite {
namespace {

using ccache::CalledAs;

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
    // A default in the bad value's place could empty a large cache, or upload from a pull request.
    say(std::string(error.what()) + "; compiling without the cache");
    const ccache::Sources sources = ccache::gather(environment, current_folder(), words);
    return run_compiler(ccache::translate_call(command, sources, environment), environment);
  }
}

int dispatch(Words arguments) {
  const Environment environment = Environment::current();
  const std::string program(file_name(arguments.at(0)));
  if (program != "ccache" && !program.starts_with("nvcc-lite")) {
    arguments[0] = program;
    return compile(arguments, {}, environment, CalledAs::other);
  }
  arguments.erase(arguments.begin());
  const CalledAs name = program == "ccache" ? CalledAs::ccache : CalledAs::other;
  if (name == CalledAs::other) {
    if (arguments.empty() || is_one_of(arguments[0], {"-h", "--help", "-V", "--version"})) {
      return run_command(arguments, environment, {});
    }
    if (!arguments[0].starts_with('-') && is_command(arguments[0])) {
      return run_command(arguments, environment, ccache::inherited_config(environment));
    }
  }
  if (arguments.empty() || (arguments[0].starts_with('-') && !is_launcher_option(arguments[0]))) {
    return ccache::run_options(arguments, environment, name);
  }
  const Launch launch = read_launch(program, arguments, environment);
  return compile(launch.command, launch.settings, environment, name);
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
