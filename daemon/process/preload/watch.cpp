// The library that is preloaded into watched tools. It notes each path that they give to the C
// library, with what was there, and then lets the call go on.
//
// It runs inside compilers, also between vfork and exec, so it allocates nothing, keeps no
// descriptor open and needs no library but libc.
#include "../watch_log.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

using namespace nvcc_lite::watch_log;

// Every hooked function takes at most six integers or pointers, so one signature serves them all.
using Word = long;
using Arguments = std::array<Word, 6>;
using Function = Word (*)(Word, Word, Word, Word, Word, Word);
using Path = std::array<char, PATH_MAX>;

const char* text(Word word) {
  return reinterpret_cast<const char*>(word); // NOLINT(performance-no-int-to-ptr)
}

Header* open_log() {
  const char* path = std::getenv(variable);
  const long fd = path == nullptr ? -1 : syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
  void* mapped =
      mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, static_cast<int>(fd), 0);
  syscall(SYS_close, fd);
  return mapped == MAP_FAILED ? nullptr : static_cast<Header*>(mapped);
}

// Another library's constructor may call a hook before this one's has run.
Header* log() {
  static std::atomic<Header*> header;
  if (header == nullptr) {
    header = open_log();
  }
  return header;
}

long name_of_folder(int folder, Path& name) {
  if (folder == AT_FDCWD) {
    return syscall(SYS_getcwd, name.data(), name.size()) - 1;
  }
  std::array<char, 32> link{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", folder);
  return syscall(SYS_readlinkat, AT_FDCWD, link.data(), name.data(), name.size());
}

// Returns the mode of what is there.
unsigned note(Use use, const char* path, int folder = AT_FDCWD) {
  const int error = errno;
  Header* header = log();
  struct stat status {};
  if (header != nullptr && path != nullptr && path[0] != '\0') {
    constexpr std::size_t here = sizeof "/proc/self/cwd/" - 1;
    path += std::strncmp(path, "/proc/self/cwd/", here) == 0 ? here : 0;
    syscall(SYS_newfstatat, folder, path, &status, use == Use::link ? AT_SYMLINK_NOFOLLOW : 0);
    Path base; // Filled only for a relative path.
    const long base_length = path[0] == '/' ? 0 : name_of_folder(folder, base);
    const Entry entry{use,
                      static_cast<std::uint16_t>(base_length),
                      static_cast<std::uint16_t>(strnlen(path, PATH_MAX)),
                      status.st_mode,
                      status.st_dev,
                      status.st_ino,
                      status.st_size,
                      status.st_mtim,
                      status.st_ctim};
    const std::uint64_t at = sizeof(Header) + header->used.fetch_add(entry.length());
    if (base_length < 0 || at + entry.length() > capacity) {
      header->blind = true;
    } else {
      char* place = reinterpret_cast<char*>(header) + at;
      std::memcpy(place, &entry, sizeof entry);
      std::memcpy(place + sizeof entry, base.data(), entry.folder_length);
      std::memcpy(place + sizeof entry + entry.folder_length, path, entry.path_length);
    }
  }
  errno = error;
  return status.st_mode;
}

// Appending is how logs are kept, and a compiler's results do not come from those.
void note_open(Word flags, Word path, Word folder = AT_FDCWD) {
  const bool writes = (flags & O_ACCMODE) != O_RDONLY;
  if (!writes || (flags & O_APPEND) == 0) {
    note(writes                  ? Use::write
         : (flags & O_PATH) != 0 ? Use::status
                                 : Use::read,
         text(path), static_cast<int>(folder));
  }
}

void note_stream(Word mode, Word path) {
  const char* letters = text(mode);
  note_open(letters[0] == 'a'                                           ? O_WRONLY | O_APPEND
            : letters[0] == 'w' || std::strchr(letters, '+') != nullptr ? O_WRONLY
                                                                        : O_RDONLY,
            path);
}

void note_at(Word flags, Word path, Word folder) {
  note((flags & AT_SYMLINK_NOFOLLOW) != 0 ? Use::link : Use::status, text(path),
       static_cast<int>(folder));
}

void count_programs(int change) {
  if (Header* header = log()) {
    header->unaccounted += change;
  }
}

void go_blind() {
  if (Header* header = log()) {
    header->blind = true;
  }
}

// libc walks PATH without passing through the hooks, so the walk is repeated here.
void note_search(const char* name) {
  const char* folders = std::getenv("PATH");
  if (std::strchr(name, '/') != nullptr) {
    note(Use::run, name);
    return;
  }
  for (folders = folders == nullptr ? "/bin:/usr/bin" : folders;; ++folders) {
    const int length = static_cast<int>(std::strcspn(folders, ":"));
    Path path;
    std::snprintf(path.data(), path.size(), "%.*s%s%s", length, folders, length > 0 ? "/" : "",
                  name);
    if (const unsigned mode = note(Use::status, path.data()); S_ISREG(mode) && (mode & 0111) != 0) {
      note(Use::run, path.data());
      return;
    }
    folders += length;
    if (*folders == '\0') {
      return;
    }
  }
}

// dlsym may give realpath's oldest version, and gives nothing for the stat functions that glibc
// keeps only for old programs, as NVIDIA's are.
Function find_next(const char* name) {
  void* found = std::strcmp(name, "realpath") == 0 ? dlvsym(RTLD_NEXT, name, "GLIBC_2.3") : nullptr;
  found = found == nullptr ? dlsym(RTLD_NEXT, name) : found;
  for (const char* version : {"GLIBC_2.2.5", "GLIBC_2.4", "GLIBC_2.17"}) {
    found = found == nullptr ? dlvsym(RTLD_NEXT, name, version) : found;
  }
  return reinterpret_cast<Function>(found);
}

Word call_next(std::atomic<Function>& next, const char* name, const Arguments& a) {
  if (next == nullptr) {
    next = find_next(name);
  }
  return next.load()(a[0], a[1], a[2], a[3], a[4], a[5]);
}

void note_libraries() {
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void*) {
        if (std::strchr(library->dlpi_name, '/') != nullptr) {
          note(Use::load, library->dlpi_name);
        }
        return 0;
      },
      nullptr);
}

[[gnu::constructor]] void begin() {
  count_programs(-1);
  note(Use::started, text(static_cast<Word>(getauxval(AT_EXECFN))));
  Path program{}; // For a script, this is its interpreter.
  syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program.data(), program.size() - 1);
  note(Use::load, program.data());
  note_libraries();
}

// By now, these include what dlopen has loaded.
[[gnu::destructor]] void end() {
  note_libraries();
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

// `before` and `after` see the arguments as `a`, and `after` the value as `result`.
#define HOOK_AROUND(name, before, after)                                                           \
  extern "C" Word hook_##name(Word, Word, Word, Word, Word, Word) __asm__(#name);                  \
  Word hook_##name(Word a0, Word a1, Word a2, Word a3, Word a4, Word a5) {                         \
    static std::atomic<Function> next;                                                             \
    const Arguments a{a0, a1, a2, a3, a4, a5};                                                     \
    before;                                                                                        \
    const Word result = call_next(next, #name, a);                                                 \
    after;                                                                                         \
    return result;                                                                                 \
  }
#define HOOK(name, before) HOOK_AROUND(name, before, )
#define HOOK_AND_64(name, before) HOOK(name, before) HOOK(name##64, before)
#define HOOK_EXEC(name, before) HOOK_AROUND(name, (before, count_programs(1)), count_programs(-1))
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
HOOK_AND_64(open, note_open(a[1], a[0]))
HOOK_AND_64(openat, note_open(a[2], a[1], a[0]))
HOOK(__open_2, note_open(a[1], a[0]))
HOOK(__open64_2, note_open(a[1], a[0]))
HOOK(__openat_2, note_open(a[2], a[1], a[0]))
HOOK(__openat64_2, note_open(a[2], a[1], a[0]))
HOOK_AND_64(creat, note_open(O_WRONLY, a[0]))
HOOK_AND_64(fopen, note_stream(a[1], a[0]))
HOOK_AND_64(freopen, note_stream(a[1], a[0]))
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
HOOK(rename, note_open(O_WRONLY, a[1]))
HOOK(renameat, note_open(O_WRONLY, a[3], a[2]))
HOOK(renameat2, note_open(O_WRONLY, a[3], a[2]))
HOOK_EXEC(execv, note(Use::run, text(a[0])))
HOOK_EXEC(execve, note(Use::run, text(a[0])))
HOOK_EXEC(execvp, note_search(text(a[0])))
HOOK_EXEC(execvpe, note_search(text(a[0])))
HOOK_LIST(execl, execve, false)
HOOK_LIST(execle, execve, true)
HOOK_LIST(execlp, execvpe, false)
HOOK_SPAWN(posix_spawn, note(Use::run, text(a[1])))
HOOK_SPAWN(posix_spawnp, note_search(text(a[1])))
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
