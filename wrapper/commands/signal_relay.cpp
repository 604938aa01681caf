#include "wrapper/commands/signal_relay.h"

#include "common/util/files.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace nvcc_lite {
namespace {

sigset_t set_of(int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  return set;
}

// Ctrl-Z and its kin go to the whole job, and have to stop this process too.
sigset_t relayed_signals() {
  sigset_t set;
  sigfillset(&set);
  for (const int number : {SIGTSTP, SIGTTIN, SIGTTOU}) {
    sigdelset(&set, number);
  }
  return set;
}

struct Channel {
  Channel() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      throw_errno("socketpair");
    }
    parent = UniqueFd(ends[0]);
    child = UniqueFd(ends[1]);
  }

  UniqueFd parent;
  UniqueFd child;
};

// A signal that was sent to the whole process group has reached the command already, and a second
// Ctrl-C makes many tools skip their clean-up. Nothing in a signal says whom else it was sent to.
// So this idle process sits in the group with its signals blocked, and is asked whether it has the
// same one pending. The kernel signals a group's newer members first.
class GroupWitness {
public:
  GroupWitness() : pid_(fork()) {
    if (pid_ == 0) {
      channel_.parent.reset();
      prctl(PR_SET_NAME, "signal-witness"); // So that a signal sent by name does not reach it.
      answer_until_closed();
      _exit(0);
    }
    channel_.child.reset();
  }
  GroupWitness(const GroupWitness&) = delete;
  ~GroupWitness() {
    if (pid_ > 0) {
      kill(pid_, SIGKILL);
      waitpid(pid_, nullptr, 0);
    }
  }

  bool also_got(int number) const {
    bool pending = false;
    return send(channel_.parent.get(), &number, sizeof number, MSG_NOSIGNAL) > 0 &&
           read(channel_.parent.get(), &pending, sizeof pending) > 0 && pending;
  }

private:
  void answer_until_closed() const {
    for (int number = 0; read(channel_.child.get(), &number, sizeof number) > 0;) {
      const sigset_t asked = set_of(number);
      constexpr timespec at_once{};
      const bool pending = sigtimedwait(&asked, nullptr, &at_once) == number;
      send(channel_.child.get(), &pending, sizeof pending, MSG_NOSIGNAL);
    }
  }

  Channel channel_;
  pid_t pid_;
};

// What this process was started with, and the command has to get.
struct Inherited {
  sigset_t blocked{};
  void (*on_child)(int) = SIG_DFL;
};

pid_t start(const Words& command, const Environment& environment, const Inherited& inherited) {
  Channel errors;
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); // The one signal that cannot be passed on.
    std::signal(SIGCHLD, inherited.on_child);
    sigprocmask(SIG_SETMASK, &inherited.blocked, nullptr);
    if (getppid() == parent) {
      // Unlike posix_spawnp, this gives a script with no #! line to the shell.
      execvpe(command[0].c_str(), to_exec_array(command).data(),
              to_exec_array(environment.entries).data());
    }
    const int error = errno;
    send(errors.child.get(), &error, sizeof error, MSG_NOSIGNAL);
    _exit(127);
  }
  if (pid < 0) {
    throw_errno("fork");
  }
  errors.child.reset();
  if (int error = 0; read(errors.parent.get(), &error, sizeof error) > 0) {
    waitpid(pid, nullptr, 0);
    errno = error;
    throw_errno(command[0]);
  }
  return pid;
}

} // namespace

int run_relaying_signals(const Words& command, const Environment& environment) {
  const sigset_t relayed = relayed_signals();
  Inherited inherited;
  inherited.on_child = std::signal(SIGCHLD, SIG_DFL); // If ignored, the status would be lost.
  sigprocmask(SIG_BLOCK, &relayed, &inherited.blocked);
  const pid_t pid = start(command, environment, inherited);
  const GroupWitness witness;
  int status = 0;
  while (waitpid(pid, &status, WNOHANG) == 0) {
    const int number = sigwaitinfo(&relayed, nullptr);
    if (number <= 0 || number == SIGCHLD) {
      continue;
    }
    const bool has_arrived = witness.also_got(number) && getpgid(pid) == getpgrp();
    if (!has_arrived) {
      kill(pid, number);
    }
  }
  return status;
}

int end_as(int wait_status) {
  if (WIFEXITED(wait_status)) {
    return WEXITSTATUS(wait_status);
  }
  const int number = WTERMSIG(wait_status);
  prctl(PR_SET_DUMPABLE, 0); // A core file of this process would replace the command's.
  std::signal(number, SIG_DFL);
  const sigset_t only = set_of(number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  return 128 + number; // The first process of a container does not die of its own signals.
}

} // namespace nvcc_lite
