#include "engine/process.h"

#include "common/files.h"
#include "engine/refusal.h"

// Boost 1.81's Process v2 uses these without including them.
#include <boost/optional.hpp>
#include <boost/type_traits.hpp>

#define BOOST_PROCESS_USE_STD_FS
#include <boost/asio/io_context.hpp>
#include <boost/process/v2/process.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>

#include <array>
#include <chrono>
#include <csignal>

namespace nvcc_lite {
namespace {

namespace process = boost::process::v2;

constexpr std::size_t max_diagnostics_bytes = 256 << 20;

UniqueFd memory_file() {
  UniqueFd file(memfd_create("diagnostics", MFD_CLOEXEC));
  if (!file) {
    throw_errno("memfd_create");
  }
  return file;
}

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

  std::string read_to_end() {
    slave.reset();
    std::string text;
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = read(master.get(), buffer.data(), buffer.size())) != 0;) {
      if (count < 0 && errno != EINTR) {
        break;
      }
      text.append(buffer.data(), std::max<ssize_t>(count, 0));
    }
    return text;
  }

  UniqueFd master;
  UniqueFd slave;
};

// The Boost.Process initializer. Its work is done between fork and exec, so it only calls the
// system.
struct ChildSetup {
  const ProcessSpec& spec;
  std::array<int, 3> standard;
  int own_folder;

  template <typename Launcher>
  process::error_code on_exec_setup(Launcher&, const process::filesystem::path&,
                                    const char* const*&) {
    setpgid(0, 0);
    std::signal(SIGPIPE, SIG_DFL);
    std::signal(SIGXFSZ, SIG_DFL);
    // When memory runs out the kernel should take a step, which is retried, and not the build.
    if (const int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC); score >= 0) {
      std::ignore = write(score, "1000", 4);
    }
    if (spec.background) {
      setpriority(PRIO_PROCESS, 0, 19);
    }
    bool ready = chdir(spec.working_folder.c_str()) == 0;
    for (int fd = 0; fd < 3; ++fd) {
      ready = ready && dup2(standard[fd], fd) == fd;
    }
    ready = ready && dup2(own_folder, step_folder_fd) == step_folder_fd;
    // Boost leaves descriptor 3 open, so everything else is marked to close on exec.
    for (int fd = 3; fd <= step_folder_fd; ++fd) {
      fcntl(fd, F_SETFD, fd == step_folder_fd ? 0 : FD_CLOEXEC);
    }
    return {ready ? 0 : errno, boost::system::system_category()};
  }

  // Boost would call exit, and run the daemon's destructors in the child.
  template <typename Launcher>
  void on_exec_error(Launcher&, const process::filesystem::path&, const char* const*&,
                     const process::error_code&) {
    _exit(127);
  }
};

pid_t spawn(const ProcessSpec& spec, int out, int err) {
  const UniqueFd null = open_file("/dev/null", O_RDONLY);
  const UniqueFd folder = open_file(spec.own_folder.empty() ? "/" : spec.own_folder, O_PATH);
  const std::vector<char*> environment = to_exec_array(spec.environment.entries);

  boost::asio::io_context context;
  process::posix::default_launcher launcher;
  launcher.env = environment.data();
  launcher.fd_whitelist.push_back(step_folder_fd);
  try {
    launcher(context, spec.program, spec.arguments,
             ChildSetup{spec, {null.get(), out, err}, folder.get()})
        .detach();
  } catch (const boost::system::system_error&) {
    // A failed exec shows as status 127, and a kernel without pidfd only denies Boost its handle.
    if (launcher.pid <= 0) {
      throw;
    }
  }
  return launcher.pid;
}

double to_seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

} // namespace

ProcessResult run_process(const ProcessSpec& spec, const std::stop_token& stop) {
  const auto started = std::chrono::steady_clock::now();
  const UniqueFd out = memory_file();
  const UniqueFd err = memory_file();
  std::optional<Terminal> terminal;
  if (spec.terminal) {
    terminal.emplace();
  }
  const pid_t pid = spawn(spec, out.get(), terminal ? terminal->slave.get() : err.get());
  setpgid(pid, pid);

  // The child is reaped only after the last signal, so its id cannot have passed to another
  // process.
  ProcessResult result;
  {
    const std::stop_callback on_stop(stop, [pid] { kill(-pid, SIGKILL); });
    if (terminal) {
      result.diagnostics.err = terminal->read_to_end();
    }
    siginfo_t ended{};
    while (waitid(P_PID, pid, &ended, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
    kill(-pid, SIGKILL);
  }
  int status = 0;
  rusage usage{};
  if (wait4(pid, &status, 0, &usage) != pid) {
    throw_errno(spec.program);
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
  return result;
}

} // namespace nvcc_lite
