#include "process/process.h"

#include "common/util/files.h"
#include "process/access_watch.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>

#include <array>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <thread>

namespace nvcc_lite {
namespace {

constexpr std::size_t max_diagnostics_bytes = 256 << 20;

std::string contents_of(const UniqueFd& file) {
  lseek(file.get(), 0, SEEK_SET);
  return read_all(file.get(), max_diagnostics_bytes);
}

// The tools decide on colour by themselves, as they would on the caller's terminal.
struct Terminal {
  Terminal() : master(open_file("/dev/ptmx", O_RDWR | O_NOCTTY)) {
    std::array<char, 64> name{};
    if (unlockpt(master.get()) != 0 || ptsname_r(master.get(), name.data(), name.size()) != 0) {
      throw_errno("/dev/ptmx");
    }
    slave = open_file(name.data(), O_RDWR | O_NOCTTY);
    termios modes{};
    tcgetattr(slave.get(), &modes);
    cfmakeraw(&modes);
    tcsetattr(slave.get(), TCSANOW, &modes);
  }

  // Until the tool has ended. A child that it leaves behind may hold the terminal for ever.
  std::string read_while_running(pid_t pid) {
    constexpr int glance_milliseconds = 100;
    slave.reset();
    std::string text;
    std::array<char, 4096> buffer{};
    for (bool ended = false; text.size() <= max_diagnostics_bytes;) {
      pollfd readable{master.get(), POLLIN, 0};
      if (poll(&readable, 1, ended ? 0 : glance_milliseconds) > 0) {
        const ssize_t count = read(master.get(), buffer.data(), buffer.size());
        if (count == 0 || (count < 0 && errno != EINTR)) {
          return text;
        }
        text.append(buffer.data(), std::max<ssize_t>(count, 0));
      } else if (ended) {
        return text;
      } else {
        siginfo_t state{};
        ended = waitid(P_PID, pid, &state, WEXITED | WNOWAIT | WNOHANG) == 0 && state.si_pid != 0;
      }
    }
    kill(-pid, SIGKILL);
    return text;
  }

  UniqueFd master;
  UniqueFd slave;
};

void kill_when(const std::function<bool()>& must_yield, pid_t pid, const std::stop_token& ended) {
  constexpr std::chrono::milliseconds interval{20};
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any timer;
  while (!timer.wait_for(lock, ended, interval, [&] { return ended.stop_requested(); })) {
    if (must_yield()) {
      kill(-pid, SIGKILL);
    }
  }
}

double to_seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

} // namespace

ProcessResult run_process(Launch what, const Supervision& how, const std::stop_token& stop) {
  const auto started = std::chrono::steady_clock::now();
  const UniqueFd out = memory_file();
  const UniqueFd err = memory_file();
  std::optional<Terminal> terminal;
  if (how.terminal) {
    terminal.emplace();
  }
  std::optional<AccessWatch> watch;
  if (how.watched) {
    watch.emplace().attach_to(what.environment);
  }
  const pid_t pid = how.start(what, {out.get(), terminal ? terminal->slave.get() : err.get()});
  if (how.on_start) {
    how.on_start(pid);
  }

  // The child is reaped only after the last signal, so its id cannot have passed to another
  // process.
  ProcessResult result;
  {
    const std::stop_callback on_stop(stop, [pid] { kill(-pid, SIGKILL); });
    std::jthread guard;
    if (how.must_yield) {
      guard = std::jthread(
          [&](const std::stop_token& ended) { kill_when(how.must_yield, pid, ended); });
    }
    if (terminal) {
      result.diagnostics.err = terminal->read_while_running(pid);
    }
    siginfo_t ended{};
    while (waitid(P_PID, pid, &ended, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
    kill(-pid, SIGKILL);
  }
  int status = 0;
  rusage usage{};
  if (wait4(pid, &status, 0, &usage) != pid) {
    throw_errno(what.program);
  }
  if (stop.stop_requested()) {
    throw Cancelled();
  }

  result.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result.diagnostics += {contents_of(out), contents_of(err)};
  result.cost = {std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count(),
                 to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime),
                 static_cast<std::uint64_t>(usage.ru_maxrss) * 1024};
  result.user_seconds = to_seconds(usage.ru_utime);
  if (watch) {
    result.accesses = watch->finish(what.program, what.working_folder);
  }
  return result;
}

} // namespace nvcc_lite
