// The library that lets a tool be parked part of the way through its text, and be resumed with
// another text that starts alike.
//
// The tool opens its text with fopen, and gets a stream that hands out no byte past the next stop
// until it is asked for that very byte. At that moment the tool's state follows from its arguments
// and the start alone, so a copy of the process can go on with any text that has this start:
//
//   1. The run for a.cu reaches a stop. It forks a copy, tells the daemon, and reads on.
//   2. The copy waits, inside that read.
//   3. For b.cu, the daemon sends it new descriptors. It forks again.
//   4. The new process maps b.cu's text, and returns from the read with the bytes after the stop.
//
// No copy is parked if the tool has a second thread, an open file or an output by then.
#include "../park_protocol.h"
#include "heap.h"
#include "hooks.h"

#include <sched.h>
#include <stdio_ext.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <csignal>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace {

using namespace nvcc_lite::hooks;
namespace heap = nvcc_lite::heap;
namespace park = nvcc_lite::park;

constexpr int folder_fd = 9;
constexpr std::string_view folder_prefix = "/proc/self/fd/9/";

// The process has one thread whenever any of this is used.
struct State {
  const char* text_path = nullptr; // Null where the library has nothing to do.
  std::string_view text;
  std::size_t handed_out = 0; // The most of it that any stream has given the tool.
  park::Orders orders;
  std::size_t next_stop = 0;
  bool has_read_others = false;
  bool shares_heap = false; // With a parked copy.
  std::uint64_t inherited_descriptors = 0;
} state;

// A run that cannot go on must not look like a compile error. The daemon runs the step again.
[[noreturn]] void give_up() {
  kill(getpid(), SIGKILL);
  std::abort();
}

void map_text() {
  if (!state.text.empty()) {
    munmap(const_cast<char*>(state.text.data()), state.text.size());
  }
  const int fd = static_cast<int>(syscall(SYS_openat, AT_FDCWD, state.text_path, O_RDONLY));
  const off_t size = lseek(fd, 0, SEEK_END);
  void* mapped = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  if (mapped == MAP_FAILED || static_cast<std::size_t>(size) < state.handed_out) {
    give_up();
  }
  state.text = {static_cast<const char*>(mapped), static_cast<std::size_t>(size)};
}

// Like fork, but the new process is the daemon's child too, in a process group of its own.
pid_t fork_sibling() {
  const auto pid = static_cast<pid_t>(syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0));
  if (pid == 0) {
    setpgid(0, 0);
  }
  return pid;
}

// One bit for each. They are given out from the lowest, so a file of the tool's would be among
// these.
std::uint64_t open_descriptors() {
  std::uint64_t open = 0;
  for (int fd = 0; fd < 64; ++fd) {
    if (fcntl(fd, F_GETFD) != -1) {
      open |= std::uint64_t{1} << fd;
    }
  }
  return open;
}

bool can_be_copied() {
  // A folder's link count is 2 and one for each folder in it.
  struct stat threads {};
  if (syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &threads, 0) != 0 ||
      threads.st_nlink != 3) {
    return false;
  }
  return (open_descriptors() & ~state.inherited_descriptors) == 0;
}

// What the tool printed before it was parked belongs to the new run's output too.
void redirect(int stream, off_t printed, int to) {
  std::array<char, 4096> buffer{};
  for (off_t done = 0; done < printed;) {
    const ssize_t count =
        pread(stream, buffer.data(), std::min<off_t>(buffer.size(), printed - done), done);
    if (count <= 0 || write(to, buffer.data(), count) != count) {
      give_up();
    }
    done += count;
  }
  dup2(to, stream);
}

using Descriptors = std::array<int, park::run_descriptor_count>;

void become_run(const Descriptors& given, const std::array<off_t, 2>& printed) {
  dup2(given[park::socket], park::run_fd);
  park::send(park::run_fd, park::Report{getpid()});
  dup2(given[park::folder], folder_fd);
  redirect(STDOUT_FILENO, printed[0], given[park::out]);
  redirect(STDERR_FILENO, printed[1], given[park::err]);
  if (state.orders.works_in_own_folder && fchdir(folder_fd) != 0) {
    give_up();
  }
  state.next_stop = 0;
  map_text();
}

// Returns only in the new process of a run that resumes from here.
void stay_parked(int socket, const std::array<off_t, 2>& printed) {
  // These two stay taken, so that no descriptor that arrives has their numbers.
  dup2(STDIN_FILENO, park::run_fd);
  dup2(STDIN_FILENO, folder_fd);
  for (Descriptors given{}; park::receive(socket, state.orders, given);) {
    const bool is_run = given.back() != -1 && fork_sibling() == 0;
    if (is_run) {
      become_run(given, printed);
      close(socket);
    }
    std::ranges::for_each(given, close);
    if (is_run) {
      return;
    }
  }
  _exit(0); // The daemon has gone, or no longer wants it.
}

park::Report report_on(pid_t copy, std::size_t stop) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {copy,
          static_cast<std::uint32_t>(stop),
          state.has_read_others,
          state.handed_out,
          static_cast<std::uint64_t>(usage.ru_maxrss) * 1024,
          static_cast<double>(usage.ru_utime.tv_sec) +
              static_cast<double>(usage.ru_utime.tv_usec) / 1e6};
}

// Returns in this run, and later in each that resumes from the copy.
void park_copy() {
  const std::size_t stop = state.next_stop++;
  const std::array printed{lseek(STDOUT_FILENO, 0, SEEK_CUR), lseek(STDERR_FILENO, 0, SEEK_CUR)};
  std::array<int, 2> ends{};
  if (!can_be_copied() || socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) != 0) {
    return;
  }
  state.shares_heap = true;
  const pid_t copy = fork_sibling();
  if (copy == 0) {
    close(ends[0]);
    park::send(ends[1], park::Report{});
    stay_parked(ends[1], printed);
    return;
  }
  close(ends[1]);
  // The daemon kills this run's process group when it ends, so the copy has to leave that first.
  if (park::Report has_left; copy > 0 && park::receive(ends[0], has_left)) {
    park::send(park::run_fd, report_on(copy, stop), {ends.data(), 1});
  }
  close(ends[0]);
}

const park::Stop* next_stop() {
  return state.next_stop < state.orders.stop_count ? &state.orders.stops[state.next_stop] : nullptr;
}

// The tool opens the text again in order to quote a line, so there may be several streams.
ssize_t read_text(void* cookie, char* buffer, std::size_t size) {
  std::size_t& position = *static_cast<std::size_t*>(cookie);
  const int error = errno;
  while (next_stop() != nullptr && next_stop()->offset <= position) {
    if (next_stop()->offset == state.handed_out) {
      park_copy();
    } else {
      ++state.next_stop; // The tool has jumped past it.
    }
  }
  // Only after the last stop, so that the copies share their pages with each other.
  if (next_stop() == nullptr && std::exchange(state.shares_heap, false) && heap::is_huge() &&
      !heap::unshare()) {
    give_up();
  }
  errno = error;
  const std::size_t end = next_stop() != nullptr ? next_stop()->offset : state.text.size();
  const std::size_t count = std::min(size, end - std::min(end, position));
  std::memcpy(buffer, state.text.data() + position, count);
  position += count;
  state.handed_out = std::max(state.handed_out, position);
  return static_cast<ssize_t>(count);
}

int seek_text(void* cookie, off64_t* offset, int whence) {
  std::size_t& position = *static_cast<std::size_t*>(cookie);
  if (whence == SEEK_END) {
    state.orders.stop_count = 0; // It knows the text's length now.
    position = state.text.size();
  } else if (whence == SEEK_SET) {
    position = 0;
  }
  position += *offset;
  *offset = static_cast<off64_t>(position);
  return 0;
}

int close_text(void* cookie) {
  std::free(cookie);
  return 0;
}

FILE* open_text() {
  if (state.text.empty()) {
    map_text();
  }
  FILE* stream = fopencookie(std::calloc(1, sizeof(std::size_t)), "r",
                             {read_text, nullptr, seek_text, close_text});
  if (stream != nullptr) {
    __fsetlocking(stream, FSETLOCKING_BYCALLER); // Or each getc would take a lock.
  }
  return stream;
}

// Any other file in the step's folder is the unit's own.
void before_opening(const char* path, bool only_reads) {
  if (state.text_path == nullptr || path == nullptr ||
      std::strncmp(path, folder_prefix.data(), folder_prefix.size()) != 0) {
    return;
  }
  if (!only_reads || std::strcmp(path, state.text_path) == 0) {
    state.orders.stop_count = 0;
    return;
  }
  // A run that resumes from the copy has stops of its own, for which it is too late as well.
  if (!state.has_read_others && next_stop() != nullptr && next_stop()->is_for_others) {
    park_copy();
  }
  state.has_read_others = true;
}

Word open_stream(std::atomic<Function>& next, const char* name, const Arguments& a) {
  const char* path = text(a[0]);
  const bool only_reads = text(a[1])[0] == 'r' && std::strchr(text(a[1]), '+') == nullptr;
  if (only_reads && state.text_path != nullptr && path != nullptr &&
      std::strcmp(path, state.text_path) == 0) {
    return reinterpret_cast<Word>(open_text());
  }
  before_opening(path, only_reads);
  return call_next(next, name, a);
}

// cicc makes an empty temporary file before it reads. Each run has that name in its own folder.
void before_open(Word path, Word flags) {
  if ((flags & O_EXCL) == 0) {
    before_opening(text(path), (flags & O_ACCMODE) == O_RDONLY);
  }
}

[[gnu::constructor]] void begin() {
  const char* path = find_variable(park::text_variable);
  // A program that the tool starts, or becomes, finds the orders where they are.
  if (path != nullptr && recv(park::run_fd, &state.orders, sizeof state.orders,
                              MSG_PEEK | MSG_DONTWAIT) == sizeof state.orders) {
    state.text_path = path;
    state.inherited_descriptors = open_descriptors();
  }
}

std::atomic<Function> next_fopen;
std::atomic<Function> next_fopen64;

} // namespace

// clang-format off
HOOK_INSTEAD(fopen, open_stream(next_fopen, "fopen", a))
HOOK_INSTEAD(fopen64, open_stream(next_fopen64, "fopen64", a))
HOOK_AROUND(open, before_open(a[0], a[1]), )
HOOK_AROUND(open64, before_open(a[0], a[1]), )
// What it prints goes to a file, so that a copy knows how much of that is its own.
HOOK_AROUND(isatty, , result = static_cast<int>(a[0]) == STDERR_FILENO && state.orders.has_terminal ? 1 : result)
// clang-format on
