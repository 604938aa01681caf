#include "store/remote/helper_process.h"

#include "common/paths.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <random>
#include <system_error>

namespace nvcc_lite {
namespace {

using namespace std::chrono_literals;

constexpr int cannot_run = 127;

Environment helper_environment(const Endpoint& endpoint, const std::string& socket) {
  const RemoteSpec& spec = endpoint.spec;
  Environment environment = endpoint.environment;
  environment.unset("MAKEFLAGS"); // It names the jobserver's descriptors.
  environment.set("CRSH_IPC_ENDPOINT", socket);
  environment.set("CRSH_URL", endpoint.url.text);
  environment.set(
      "CRSH_IDLE_TIMEOUT",
      std::to_string(std::chrono::ceil<std::chrono::seconds>(spec.idle_timeout).count()));
  environment.set("CRSH_NUM_ATTR", std::to_string(spec.attributes.size()));
  for (std::size_t index = 0; index < spec.attributes.size(); ++index) {
    environment.set("CRSH_ATTR_KEY_" + std::to_string(index), spec.attributes[index].first);
    environment.set("CRSH_ATTR_VALUE_" + std::to_string(index), spec.attributes[index].second);
  }
  return environment;
}

// Between fork and exec in a program with threads, so it makes only system calls.
[[noreturn]] void become_helper(pid_t daemon, char* const* arguments, char* const* environment) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int null = open("/dev/null", O_RDWR);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    dup2(null, fd);
  }
  closefrom(STDERR_FILENO + 1);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (getppid() == daemon) {
    execve(arguments[0], arguments, environment);
  }
  _exit(cannot_run);
}

} // namespace

HelperProcess::HelperProcess(const Endpoint& endpoint, std::string program)
    : program_(std::move(program)),
      socket_(private_folder(endpoint.settings.runtime_dir) + "/helper-" +
              std::to_string(std::random_device()()) + ".sock") {
  // The kernel sends the death signal when the thread that forked ends, so that thread stays.
  parent_ = std::thread([this, environment = helper_environment(endpoint, socket_)] {
    const Words command{program_};
    const std::vector<char*> arguments = to_exec_array(command);
    const std::vector<char*> variables = to_exec_array(environment.entries);
    const pid_t daemon = getpid();
    const pid_t pid = fork();
    if (pid == 0) {
      become_helper(daemon, arguments.data(), variables.data());
    }
    pid_ = pid;
    pid_.notify_all();
    // Not reaped yet: its id must name no other process when the destructor signals it.
    siginfo_t ending{};
    while (pid > 0 && waitid(P_PID, pid, &ending, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
    status_ = pid < 0 ? cannot_run : ending.si_status + (ending.si_code == CLD_EXITED ? 0 : 128);
  });
  pid_.wait(0);
}

HelperProcess::~HelperProcess() {
  RemoteSpec brief;
  brief.request_timeout = 200ms;
  try {
    Deadline deadline(brief, Direction::write);
    Stream stream = Stream::to_path(socket_, deadline);
    stream.send("\x03", deadline); // The protocol's stop request.
    while (!has_ended() && deadline.milliseconds_left() > 0) {
      std::this_thread::sleep_for(1ms);
    }
  } catch (const std::exception&) {
    // It is gone already or does not listen, and is killed either way.
  }
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    kill(-pid_, SIGKILL);
  }
  parent_.join();
  if (pid_ > 0) {
    waitpid(pid_, nullptr, 0);
  }
  unlink(socket_.c_str());
}

Stream HelperProcess::connect(const Deadline& deadline) const {
  for (;;) {
    try {
      return Stream::to_path(socket_, deadline);
    } catch (const std::system_error&) {
      if (has_ended()) {
        throw std::runtime_error(program_ + " ended with status " + std::to_string(status_));
      }
      std::this_thread::sleep_for(
          std::chrono::milliseconds(std::min(deadline.milliseconds_left(), 2)));
    }
  }
}

} // namespace nvcc_lite
