#include "wrapper/shim.h"

#include "common/files.h"
#include "common/paths.h"
#include "common/programs.h"
#include "wrapper/client.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>

namespace nvcc_lite {
namespace {

constexpr unsigned max_nesting = 16;

std::optional<std::string> find_compiler(const std::string& name, const Environment& environment,
                                         const std::string& folder) {
  // A launcher that is named as such is the user's choice of "compiler", not a disguise.
  if (file_name(name) == "ccache") {
    return name;
  }
  return find_program(name, environment.find("PATH").value_or("/bin:/usr/bin"),
                      folder.empty() ? "." : folder);
}

// Holds back Ctrl-C and its kin, so that a build never sees an object without its depfile.
class SignalsHeld {
public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  ~SignalsHeld() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

private:
  sigset_t before_{};
};

bool write_outputs(const Reply& reply) {
  const SignalsHeld held;
  try {
    for (const std::string& path : reply.removed) {
      unlink(path.c_str());
    }
    for (const OutputFile& file : reply.files) {
      unlink(file.path.c_str()); // Renaming over a file makes ext4 start writing to the disk.
      replace_file(file.path, file.bytes);
    }
    return true;
  } catch (const std::system_error&) {
    return false; // The compiler will meet the same fault, and say so in its own words.
  }
}

void print(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

} // namespace

std::string current_folder() {
  std::error_code ignored;
  return std::filesystem::current_path(ignored);
}

void say(std::string_view message) {
  print(stderr, std::string("nvcc-lite: ").append(message).append("\n"));
}

int run_compiler(const Words& command, Environment environment) {
  const auto program = find_compiler(command[0], environment, current_folder());
  if (!program) {
    say(command[0] + ": no such compiler (check the name and PATH)");
    return 127;
  }
  // gcc finds its own parts from argv[0], and would find a link to nvcc-lite on PATH first.
  Words arguments = command;
  if (!contains(command[0], "/") || is_launcher(command[0])) {
    arguments[0] = *program;
  }
  // A script named gcc that runs `nvcc-lite gcc` is found on PATH again and again.
  const unsigned depth = parse_number<unsigned>(environment.get(nested_variable)).value_or(0);
  if (depth >= max_nesting) {
    say(*program + " keeps calling nvcc-lite (give it the real compiler's full path)");
    return 126;
  }
  environment.set(nested_variable, std::to_string(depth + 1));
  execvpe(program->c_str(), to_exec_array(arguments).data(),
          to_exec_array(environment.entries).data());
  say(*program + ": " + std::strerror(errno));
  return errno == ENOENT ? 127 : 126;
}

int run_shim(const Words& command, const Config& config, const Environment& environment) {
  for (const std::string& notice : config.notices) {
    say(notice);
  }
  const std::string folder = current_folder();
  const auto program = find_compiler(command[0], environment, folder);
  if (config.settings.disable || !program || folder.empty()) {
    return run_compiler(command, environment);
  }
  Request request{
      Command::compile,
      {config.settings, command, folder, environment, Surroundings::current(folder, environment)}};
  request.call.arguments[0] = *program;

  Reply reply;
  try {
    reply = ask_daemon(request);
  } catch (const std::exception& error) {
    say(std::string(error.what()) + "; compiling without the cache");
    return run_compiler(command, environment);
  }
  const bool finished = reply.action == Reply::Action::finish;
  if (finished && !write_outputs(reply)) {
    return run_compiler(command, environment);
  }
  print(stdout, reply.out);
  print(stderr, reply.err);
  return finished ? reply.exit_status
                  : run_compiler(reply.arguments.empty() ? command : reply.arguments, environment);
}

} // namespace nvcc_lite
