// How a preloaded library stands in for functions of the C library. Nothing here allocates.
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

namespace nvcc_lite::hooks {

// Every hooked function takes at most six integers or pointers, so one signature serves them all.
using Word = long;
using Arguments = std::array<Word, 6>;
using Function = Word (*)(Word, Word, Word, Word, Word, Word);
using Path = std::array<char, PATH_MAX>;

// What a hook does for itself must not show in the program's errno.
class SavedErrno {
public:
  SavedErrno() = default;
  SavedErrno(const SavedErrno&) = delete;
  ~SavedErrno() { errno = value_; }

private:
  int value_ = errno;
};

inline char* text(Word word) {
  return reinterpret_cast<char*>(word); // NOLINT(performance-no-int-to-ptr)
}

// It stands in for getenv, which an allocator may call while dlsym cannot work yet.
inline char* find_variable(const char* name) {
  const std::size_t length = std::strlen(name);
  for (char** entry = environ; entry != nullptr && *entry != nullptr && length > 0; ++entry) {
    if (std::strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') {
      return *entry + length + 1;
    }
  }
  return nullptr;
}

// libc walks PATH without passing through any hook, so the walk is repeated here.
template <typename Test>
bool search_path(const char* name, Path& found, Test is_program) {
  const char* folders = find_variable("PATH");
  for (folders = folders == nullptr ? "/bin:/usr/bin" : folders;; ++folders) {
    const int length = static_cast<int>(std::strcspn(folders, ":"));
    std::snprintf(found.data(), found.size(), "%.*s%s%s", length, folders, length > 0 ? "/" : "",
                  name);
    if (is_program(found.data())) {
      return true;
    }
    folders += length;
    if (*folders == '\0') {
      return false;
    }
  }
}

// dlsym may give realpath's oldest version, and gives nothing for the stat functions that glibc
// keeps only for old programs, as NVIDIA's are.
inline Function find_next(const char* name) {
  void* found = std::strcmp(name, "realpath") == 0 ? dlvsym(RTLD_NEXT, name, "GLIBC_2.3") : nullptr;
  found = found == nullptr ? dlsym(RTLD_NEXT, name) : found;
  for (const char* version : {"GLIBC_2.2.5", "GLIBC_2.4", "GLIBC_2.17"}) {
    found = found == nullptr ? dlvsym(RTLD_NEXT, name, version) : found;
  }
  return reinterpret_cast<Function>(found);
}

inline Word call_next(std::atomic<Function>& next, const char* name, const Arguments& a) {
  if (next == nullptr) {
    next = find_next(name);
  }
  return next.load()(a[0], a[1], a[2], a[3], a[4], a[5]);
}

} // namespace nvcc_lite::hooks

#define HOOK_HEAD(name)                                                                            \
  extern "C" Word hook_##name(Word, Word, Word, Word, Word, Word) __asm__(#name);                  \
  Word hook_##name(Word a0, Word a1, Word a2, Word a3, Word a4, Word a5)

// `before` and `after` see the arguments as `a`, and `after` the value as `result`. They may
// change them.
#define HOOK_AROUND(name, before, after)                                                           \
  HOOK_HEAD(name) {                                                                                \
    static std::atomic<Function> next;                                                             \
    Arguments a{a0, a1, a2, a3, a4, a5};                                                           \
    before;                                                                                        \
    Word result = call_next(next, #name, a);                                                       \
    after;                                                                                         \
    return result;                                                                                 \
  }

#define HOOK_INSTEAD(name, ...)                                                                    \
  HOOK_HEAD(name) {                                                                                \
    const Arguments a{a0, a1, a2, a3, a4, a5};                                                     \
    return __VA_ARGS__;                                                                            \
  }
