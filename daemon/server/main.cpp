// The daemon's entry point. Only the shim starts it: nvcc-lited CACHE_DIR SOCKET LOCK PROGRAM.
// PROGRAM is the file that was started, which in the tarball is not this executable.
#include "common/util/cache_layout.h"
#include "compilers/nvcc/plan/gpus.h"
#include "process/page_keeper.h"
#include "server/listener.h"

#include <spdlog/sinks/null_sink.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/spdlog.h>

#include <malloc.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>

namespace nvcc_lite {
namespace {

void open_log(const CacheLayout& layout) {
  constexpr std::size_t max_log_bytes = 1 << 20;
  try {
    spdlog::set_default_logger(
        spdlog::rotating_logger_mt("daemon", layout.log(), max_log_bytes, 1));
  } catch (const spdlog::spdlog_ex&) {
    spdlog::set_default_logger(spdlog::null_logger_mt("none")); // A read-only cache.
  }
  spdlog::flush_on(spdlog::level::info);
}

void prepare_process() {
  for (const int ignored : {SIGPIPE, SIGXFSZ}) {
    std::signal(ignored, SIG_IGN);
  }
  std::signal(SIGCHLD, SIG_DFL);
  // With fixed thresholds and few arenas, a large object's memory goes back to the system.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  mallopt(M_ARENA_MAX, 4);
  // Each step gets its own caller's soft limits and cores, and not those of the daemon's starter.
  for (const auto resource :
       {RLIMIT_NOFILE, RLIMIT_AS, RLIMIT_DATA, RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_NPROC}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) {
      limit.rlim_cur =
          resource == RLIMIT_NOFILE ? std::min<rlim_t>(limit.rlim_max, 16384) : limit.rlim_max;
      setrlimit(resource, &limit);
    }
  }
}

} // namespace
} // namespace nvcc_lite

int main(int argc, char** argv) {
  using namespace nvcc_lite;
  if (argc == 2 && argv[1] == list_gpus_flag) {
    for (const Arch& gpu : list_gpus()) {
      std::puts(gpu.name().c_str());
    }
    return 0;
  }
  if (argc == 2 && argv[1] == keep_pages_flag) {
    keep_pages();
    return 0;
  }
  if (argc != 5) {
    std::fputs("nvcc-lited is started by nvcc-lite when it is needed\n", stderr);
    return 2;
  }
  try {
    prepare_process();
    Janitor janitor;
    open_log(CacheLayout(argv[1]));
    Service service(argv[1], argv[4], janitor);
    serve(service, argv[2], argv[3]);
    return 0;
  } catch (const std::exception& error) {
    spdlog::critical("{}", error.what());
    return 1;
  }
}
