// The library that is preloaded into a build under `nvcc-lite run`, and into a wrapper. In a
// compiler, it runs the shim in the compiler's place before main begins. It does nothing in any
// other program, and replaces no function of the C library.
//
// Links on PATH would miss a compiler that is named by its full path, and a launcher variable
// misses a build that is configured already.
#include "wrapper/preload/hand_over.h"

#include <alloca.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <initializer_list>

extern "C" [[gnu::weak]] const char* gnu_get_libc_version();

// AddressSanitizer asks for this at its start. Unlike ASAN_OPTIONS, no recipe can replace it.
extern "C" const char* __asan_default_options() {
  return nvcc_lite::asan_option;
}

namespace nvcc_lite {
namespace {

const char* file_name(const char* path) {
  const char* slash = std::strrchr(path, '/');
  return slash == nullptr ? path : slash + 1;
}

bool is_version(const char* ending) {
  const char* rest = *ending == '-' ? ending + std::strspn(ending, "-.0123456789") : ending;
  return *rest == '\0' || (rest != ending && std::strcmp(rest, "posix") == 0);
}

// name := [target "-"] compiler ["-" version] ["-posix"]
bool is_compiler(const char* name) {
  for (const char* part = name; part != nullptr; part = std::strchr(part, '-')) {
    part += *part == '-' ? 1 : 0;
    for (const char* compiler : {"nvcc", "gcc", "g++", "cc", "c++", "clang", "clang++"}) {
      const std::size_t length = std::strlen(compiler);
      if (std::strncmp(part, compiler, length) == 0 && is_version(part + length)) {
        return true;
      }
    }
  }
  return false;
}

// glibc passes main's arguments to a constructor. musl passes none.
[[gnu::constructor]] void hand_over(int count, char** arguments) {
  if (&gnu_get_libc_version == nullptr) {
    return;
  }
  char* shim = std::getenv(run_variable);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the path's address as a number.
  char* path = reinterpret_cast<char*>(getauxval(AT_EXECFN));
  // In a script, the first argument is the interpreter. The compiler that it calls is handed over.
  if (shim == nullptr || path == nullptr || count < 1 || std::strchr(path, '/') == nullptr ||
      std::strcmp(file_name(path), file_name(arguments[0])) != 0) {
    return;
  }
  if (const char* exempt = std::getenv(exempt_variable);
      exempt != nullptr && std::strcmp(exempt, path) == 0) {
    return;
  }
  // Meson and many projects put any cache that they find in front. The shim takes its place.
  const bool is_cache =
      std::strcmp(file_name(path), "ccache") == 0 || std::strcmp(file_name(path), "sccache") == 0;
  const int first = is_cache && count > 1 ? 1 : 0;
  char* compiler = first == 0 ? path : arguments[first];
  if (*compiler == '-' || !is_compiler(file_name(compiler))) {
    return;
  }
  auto** command = static_cast<char**>(alloca((count + 2) * sizeof(char*)));
  command[0] = shim;
  command[1] = compiler;
  for (int index = first + 1; index <= count; ++index) {
    command[index - first + 1] = arguments[index];
  }
  // Another preloaded library may stand in for execv, and not be ready yet. If this fails, the
  // compiler goes on by itself.
  syscall(SYS_execve, shim, command, environ);
}

} // namespace
} // namespace nvcc_lite
