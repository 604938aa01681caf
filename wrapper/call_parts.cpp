#include "wrapper/call_parts.h"

#include "common/util/files.h"

#include <sys/wait.h>

#include <csignal>

namespace nvcc_lite {
namespace {

// Removes the objects that only the link needs, also if a signal ends this process.
class PassingObjects {
public:
  explicit PassingObjects(const Words& paths) {
    current = &paths;
    handle_signals([](int number) {
      remove_all();
      std::signal(number, SIG_DFL);
      std::raise(number);
    });
  }
  PassingObjects(const PassingObjects&) = delete;
  ~PassingObjects() {
    remove_all();
    handle_signals(SIG_DFL);
  }

private:
  static void handle_signals(void (*handler)(int)) {
    for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
      if (std::signal(number, handler) == SIG_IGN) {
        std::signal(number, SIG_IGN);
      }
    }
  }

  static void remove_all() {
    for (const std::string& path : *current) {
      unlink(path.c_str());
    }
  }

  static inline const Words* current = nullptr;
};

// What the driver has to say of the flags, it says once for the whole call.
void add_without_repeats(std::string& said, std::string_view more) {
  const std::size_t earlier = said.size();
  while (!more.empty()) {
    const std::string_view line = more.substr(0, std::min(more.find('\n'), more.size() - 1) + 1);
    more.remove_prefix(line.size());
    if (!starts_with_any(line, {"nvcc warning", "clang: warning", "clang++: warning"}) ||
        said.find(line) >= earlier) {
      said += line;
    }
  }
}

} // namespace

std::optional<int> run_parts(const CallParts& parts, const PartRunners& run) {
  const PassingObjects objects(parts.objects);
  Reply all;
  for (const Words& command : parts.compiles) {
    const std::optional<Reply> reply = run.compile(command);
    if (!reply) {
      return std::nullopt;
    }
    all.out += reply->out;
    add_without_repeats(all.err, reply->err);
  }
  std::ignore = write(STDOUT_FILENO, all.out.data(), all.out.size());
  std::ignore = write(STDERR_FILENO, all.err.data(), all.err.size());
  if (parts.link.empty()) {
    return 0;
  }
  std::signal(SIGCHLD, SIG_DFL); // If it were ignored, the link's status would be lost.
  const pid_t linker = fork();
  if (linker == 0) {
    _exit(run.link(parts.link));
  }
  int status = 0;
  if (linker < 0 || waitpid(linker, &status, 0) != linker) {
    throw_errno("the link");
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

} // namespace nvcc_lite
