// The library that is preloaded into watched tools. It notes each path that they give to the C
// library, with what was there, and then lets the call go on. writes.cpp has the calls that may
// change a file.
//
// It runs inside compilers, also between vfork and exec, so it allocates nothing, keeps no
// descriptor open and needs no library but libc.
#include "hooks.h"
#include "notes.h"
#include "writes.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

#include <cstdarg>
#include <cstdlib>

namespace {

using namespace nvcc_lite::hooks;
using namespace nvcc_lite::watch_log;

void note_at(Word flags, Word path, Word folder) {
  note((flags & AT_SYMLINK_NOFOLLOW) != 0 ? Use::link : Use::status, text(path),
       static_cast<int>(folder));
}

void count_programs(int change) {
  if (Header* header = shared_log()) {
    header->unaccounted += change;
  }
}

void go_blind() {
  if (Header* header = shared_log()) {
    header->blind = true;
  }
}

void note_search(const char* name) {
  const auto is_program = [](const char* candidate) {
    const unsigned mode = note(Use::status, candidate);
    return S_ISREG(mode) && (mode & 0111) != 0;
  };
  if (std::strchr(name, '/') != nullptr) {
    note(Use::run, name);
  } else if (Path found; search_path(name, found, is_program)) {
    note(Use::run, found.data());
  }
}

// The loader lists libraries in the order in which they came.
std::size_t linked_libraries = SIZE_MAX;
pid_t first_process = 0;

std::size_t note_libraries() {
  std::size_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* counter) {
        const bool came_later = (*static_cast<std::size_t*>(counter))++ >= linked_libraries;
        if (std::strchr(library->dlpi_name, '/') != nullptr) {
          note(Use::load, library->dlpi_name);
          note(Use::plugin, came_later ? library->dlpi_name : nullptr);
        }
        return 0;
      },
      &count);
  return count;
}

[[gnu::constructor]] void begin() {
  count_programs(-1);
  note(Use::started, text(static_cast<Word>(getauxval(AT_EXECFN))));
  Path program{}; // For a script, this is its interpreter.
  syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program.data(), program.size() - 1);
  note(Use::load, program.data());
  linked_libraries = note_libraries();
  first_process = getpid();
}

// A hook would change where dlopen searches, so what it has loaded is noted just before it goes: at
// dlclose, and at each way to end a program.
[[gnu::destructor]] void end() {
  note_libraries();
  flush_streams();
  note_open_outputs();
}

// In a forked child, the loader's lock may be held for ever.
void end_abruptly() {
  if (getpid() == first_process) {
    note_libraries();
    note_open_outputs();
  }
}

// Gathers the words of execl and its kin.
int run_list(int (*run)(const char*, char* const*, char* const*), const char* program,
             const char* first, std::va_list rest, bool has_environment) {
  std::array<const char*, 1024> words{first};
  for (std::size_t count = 1; words[count - 1] != nullptr; ++count) {
    if (count == words.size()) {
      errno = E2BIG;
      return -1;
    }
    words[count] = va_arg(rest, const char*);
  }
  return run(program, const_cast<char* const*>(words.data()),
             has_environment ? va_arg(rest, char* const*) : environ);
}

} // namespace

// A sanitizer's runtime that the caller preloads would refuse to come after this library.
extern "C" const char* __asan_default_options() {
  return "verify_asan_link_order=0";
}

extern "C" char* hook_getenv(const char*) __asm__("getenv");
char* hook_getenv(const char* name) {
  note(Use::variable, name);
  return find_variable(name);
}

extern "C" char* hook_secure_getenv(const char*) __asm__("secure_getenv");
char* hook_secure_getenv(const char* name) {
  return hook_getenv(name); // A program that gains rights loads no preloaded library.
}

#define HOOK(name, before) HOOK_AROUND(name, before, )
#define HOOK_AND_64(name, before) HOOK(name, before) HOOK(name##64, before)
#define HOOK_EXEC(name, before)                                                                    \
  HOOK_AROUND(name, (before, end_abruptly(), count_programs(1)), count_programs(-1))
#define HOOK_SPAWN(name, before)                                                                   \
  HOOK_AROUND(name, before, count_programs(static_cast<int>(result) == 0 ? 1 : 0))
#define HOOK_LIST(name, run, has_environment)                                                      \
  extern "C" int hook_##name(const char*, const char*, ...) __asm__(#name);                        \
  int hook_##name(const char* program, const char* first, ...) {                                   \
    std::va_list rest;                                                                             \
    va_start(rest, first);                                                                         \
    const int result = run_list(run, program, first, rest, has_environment);                       \
    va_end(rest);                                                                                  \
    return result;                                                                                 \
  }

// clang-format off
HOOK(opendir, note(Use::read, text(a[0])))
HOOK_AND_64(scandir, note(Use::read, text(a[0])))
HOOK_AND_64(stat, note(Use::status, text(a[0])))
HOOK_AND_64(__xstat, note(Use::status, text(a[1])))
HOOK_AND_64(lstat, note(Use::link, text(a[0])))
HOOK_AND_64(__lxstat, note(Use::link, text(a[1])))
HOOK_AND_64(fstatat, note_at(a[3], a[1], a[0]))
HOOK_AND_64(__fxstatat, note_at(a[4], a[2], a[1]))
HOOK(statx, note_at(a[2], a[1], a[0]))
HOOK(access, note(Use::status, text(a[0])))
HOOK(eaccess, note(Use::status, text(a[0])))
HOOK(euidaccess, note(Use::status, text(a[0])))
HOOK(faccessat, note_at(a[3], a[1], a[0]))
HOOK(readlink, note(Use::link, text(a[0])))
HOOK(__readlink_chk, note(Use::link, text(a[0])))
HOOK(readlinkat, note_at(AT_SYMLINK_NOFOLLOW, a[1], a[0]))
HOOK(__readlinkat_chk, note_at(AT_SYMLINK_NOFOLLOW, a[1], a[0]))
HOOK(realpath, note(Use::resolve, text(a[0])))
HOOK(__realpath_chk, note(Use::resolve, text(a[0])))
HOOK(canonicalize_file_name, note(Use::resolve, text(a[0])))
HOOK(localtime, note(Use::clock, program_invocation_short_name))
HOOK(localtime_r, note(Use::clock, program_invocation_short_name))
HOOK_EXEC(execv, note(Use::run, text(a[0])))
HOOK_EXEC(execve, note(Use::run, text(a[0])))
HOOK_EXEC(execvp, note_search(text(a[0])))
HOOK_EXEC(execvpe, note_search(text(a[0])))
HOOK_LIST(execl, execve, false)
HOOK_LIST(execle, execve, true)
HOOK_LIST(execlp, execvpe, false)
HOOK_SPAWN(posix_spawn, note(Use::run, text(a[1])))
HOOK_SPAWN(posix_spawnp, note_search(text(a[1])))
HOOK(dlclose, note_libraries())
HOOK(_exit, end_abruptly())
HOOK(_Exit, end_abruptly())
HOOK(quick_exit, end_abruptly())
HOOK(system, count_programs(1))
HOOK(popen, count_programs(1))
HOOK_AND_64(glob, go_blind())
HOOK_AND_64(ftw, go_blind())
HOOK_AND_64(nftw, go_blind())
HOOK(fts_open, go_blind())
HOOK(fexecve, go_blind())
HOOK(execveat, go_blind())
HOOK(chroot, go_blind())
HOOK(connect, go_blind())
// clang-format on
