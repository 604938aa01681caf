// The daemon's entry point. Only the shim starts it: nvcc-lited CACHE_DIR SOCKET LOCK.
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
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 16384));
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

} // namespace
} // namespace nvcc_lite

int main(int argc, char** argv) {
  using namespace nvcc_lite;
  if (argc != 4) {
    std::fputs("nvcc-lited is started by nvcc-lite when it is needed\n", stderr);
    return 2;
  }
  try {
    prepare_process();
    Janitor janitor;
    open_log(CacheLayout(argv[1]));
    Service service(argv[1], janitor);
    serve(service, argv[2], argv[3]);
    return 0;
  } catch (const std::exception& error) {
    spdlog::critical("{}", error.what());
    return 1;
  }
}
