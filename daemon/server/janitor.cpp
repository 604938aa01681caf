#include "server/janitor.h"

#include "common/protocol/address.h"
#include "common/protocol/protocol.h"
#include "common/util/files.h"
#include "common/util/paths.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <filesystem>

namespace nvcc_lite {
namespace {

constexpr std::string_view scratch_prefix = "scratch-";

void remove_folder(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

bool kill_rest_of_session() {
  bool found = false;
  std::error_code ignored;
  for (const auto& item : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto pid = parse_number<pid_t>(item.path().filename().native());
    if (pid && *pid != getpid() && getsid(*pid) == getpid()) {
      found |= kill(*pid, SIGKILL) == 0;
    }
  }
  return found;
}

[[noreturn]] void clean_up_after(pid_t daemon, const UniqueFd& pipe) {
  close(listener_fd);
  prctl(PR_SET_NAME, "nvcc-lite-tidy");
  std::signal(SIGTERM, SIG_IGN);
  std::signal(SIGCHLD, SIG_IGN); // The orphans of killed steps come here, and leave no zombies.
  const Words folders = split(read_all(pipe.get()), std::string_view("\0", 1));
  waitpid(daemon, nullptr, 0);
  for (int round = 0; round < 100 && kill_rest_of_session(); ++round) {
    usleep(10'000);
  }
  std::ranges::for_each(folders, remove_folder);
  _exit(0);
}

void remove_abandoned(const std::string& parent) {
  for (const auto& item : std::filesystem::directory_iterator(parent)) {
    try {
      if (item.path().filename().native().starts_with(scratch_prefix) &&
          try_lock_file(item.path() / "lock")) {
        remove_folder(item.path());
      }
    } catch (const std::system_error&) {
      continue; // Its own janitor has just removed it.
    }
  }
}

} // namespace

Janitor::Janitor() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw_errno("pipe");
  }
  const UniqueFd reader(ends[0]);
  pipe_.reset(ends[1]);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t daemon = fork();
  if (daemon < 0) {
    throw_errno("fork");
  }
  if (daemon > 0) {
    pipe_.reset();
    clean_up_after(daemon, reader);
  }
}

Janitor::~Janitor() {
  for (const auto& [temp_dir, folder] : folders_) {
    remove_folder(folder.path);
  }
}

std::string Janitor::scratch_below(const std::string& temp_dir) {
  const std::lock_guard lock(mutex_);
  Folder& folder = folders_[temp_dir];
  if (!folder.lock || access(folder.path.c_str(), W_OK) != 0) {
    const std::string parent = private_folder(temp_dir);
    // Held until the new folder has its own lock, so that no other daemon thinks it abandoned.
    const UniqueFd making = lock_file(parent + "/scratch.lock");
    remove_abandoned(parent);
    std::string path = absolute_in(parent, scratch_prefix) + "XXXXXX";
    if (mkdtemp(path.data()) == nullptr) {
      throw_errno(parent);
    }
    folder = {path, lock_file(path + "/lock")};
    std::ignore = write(pipe_.get(), path.c_str(), path.size() + 1);
  }
  return folder.path;
}

} // namespace nvcc_lite
