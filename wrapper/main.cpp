// The entry point: decides from its name and first argument what nvcc-lite was called as.
#include "common/paths.h"
#include "common/programs.h"
#include "wrapper/commands.h"
#include "wrapper/shim.h"

namespace nvcc_lite {
namespace {

int dispatch(Words arguments) {
  const Environment environment = Environment::current();
  const std::string name(file_name(arguments.at(0)));
  if (name.starts_with("nvcc-lite")) {
    arguments.erase(arguments.begin());
    if (arguments.empty() || arguments[0].starts_with('-') || is_command(arguments[0])) {
      return run_command(arguments, load_config(environment, current_folder()), environment);
    }
  } else {
    arguments[0] = name;
  }
  if (environment.find(nested_variable)) {
    return run_compiler(arguments, environment);
  }
  return run_shim(arguments, load_config(environment, current_folder()), environment);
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
