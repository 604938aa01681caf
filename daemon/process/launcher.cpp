#include "process/launcher.h"

#include "common/util/files.h"

// Boost 1.81's Process v2 uses these without including them.
#include <boost/optional.hpp>
#include <boost/type_traits.hpp>

#define BOOST_PROCESS_USE_STD_FS
#include <boost/asio/io_context.hpp>
#include <boost/process/v2/posix/vfork_launcher.hpp>
#include <boost/process/v2/process.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

namespace nvcc_lite {
namespace {

namespace process = boost::process::v2;

// The Boost.Process initializer. Its work is done between vfork and exec, in the daemon's own
// memory, so it only calls the system.
struct ChildSetup {
  const Launch& what;
  std::array<int, 3> standard;
  int own_folder;
  int control;

  pid_t parent = getpid();

  template <typename Launcher>
  process::error_code on_exec_setup(Launcher&, const process::filesystem::path&,
                                    const char* const*&) {
    setpgid(0, 0);
    std::signal(SIGPIPE, SIG_DFL);
    std::signal(SIGXFSZ, SIG_DFL);
    if (what.role == Launch::Role::service) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
    } else if (const int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
               score >= 0) {
      std::ignore = write(score, "1000", 4);
    }
    bool ready = getppid() == parent && chdir(what.working_folder.c_str()) == 0;

    for (int fd = 0; fd < 3; ++fd) {
      ready = ready && dup2(standard[fd], fd) == fd;
    }
    // Either may have the number that the other is to get, so one steps aside first.
    const int socket = control < 0 ? -1 : fcntl(control, F_DUPFD_CLOEXEC, step_folder_fd + 1);
    ready = ready && dup2(own_folder, step_folder_fd) == step_folder_fd;
    ready = ready && (control < 0 || dup2(socket, control_fd) == control_fd);
    // Boost leaves descriptor 3 open, so everything else is marked to close on exec.
    for (int fd = 3; fd <= step_folder_fd; ++fd) {
      const bool stays_open = fd == step_folder_fd || (fd == control_fd && control >= 0);
      fcntl(fd, F_SETFD, stays_open ? 0 : FD_CLOEXEC);
    }
    if (what.surroundings != nullptr) {
      what.surroundings->apply();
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

// A child's peak of memory starts at that of the process which it shared its memory with.
void forget_own_peak() {
  if (const UniqueFd marks(open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC)); marks) {
    std::ignore = write(marks.get(), "5", 1);
  }
}

} // namespace

UniqueFd memory_file() {
  UniqueFd file(memfd_create("nvcc-lite", MFD_CLOEXEC));
  if (!file) {
    throw_errno("memfd_create");
  }
  return file;
}

std::pair<UniqueFd, UniqueFd> packet_sockets() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("socketpair");
  }
  return {UniqueFd(ends[0]), UniqueFd(ends[1])};
}

std::string path_for_children(const UniqueFd& file) {
  return std::filesystem::canonical("/proc/self") / "fd" / std::to_string(file.get());
}

pid_t launch(const Launch& what, const Channels& channels) {
  const UniqueFd null = open_file("/dev/null", O_RDWR);
  const UniqueFd folder = open_file(what.own_folder, O_PATH);
  const auto or_null = [&](int fd) { return fd < 0 ? null.get() : fd; };
  const std::vector<char*> environment = to_exec_array(what.environment.entries);
  boost::asio::io_context context;
  forget_own_peak();
  // After a fork, the daemon would have to copy each page that it goes on to write.
  process::posix::vfork_launcher launcher;
  launcher.env = environment.data();
  launcher.fd_whitelist.insert(launcher.fd_whitelist.end(), {control_fd, step_folder_fd});
  try {
    launcher(context, what.program, what.arguments,
             ChildSetup{what,
                        {null.get(), or_null(channels.out), or_null(channels.err)},
                        folder.get(),
                        channels.control})
        .detach();
  } catch (const boost::system::system_error&) {
    // A failed exec shows as status 127, and a kernel without pidfd only denies Boost its handle.
    if (launcher.pid <= 0) {
      throw;
    }
  }
  return launcher.pid;
}

void kill_and_reap(pid_t child) {
  kill(child, SIGKILL);
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

} // namespace nvcc_lite
