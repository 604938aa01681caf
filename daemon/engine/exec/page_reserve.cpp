#include "engine/exec/page_reserve.h"

#include "common/util/files.h"
#include "process/launcher.h"
#include "process/page_keeper.h"
#include "process/park_protocol.h"

#include <spdlog/spdlog.h>

namespace nvcc_lite {

void PageReserve::lend_to(pid_t step, const std::string& daemon_program) {
  const std::lock_guard lock(mutex_);
  if (is_on_ && keeper_ == 0 && limit_ > 0) {
    try {
      start_keeper(daemon_program);
    } catch (const std::exception& error) {
      spdlog::info("no huge pages are kept between steps: {}", error.what());
      is_on_ = false;
    }
  }
  notify(step);
}

std::uint64_t PageReserve::bytes() {
  const std::lock_guard lock(mutex_);
  return keeper_ == 0 ? 0 : heap_bytes_of(keeper_).value_or(0);
}

void PageReserve::shrink_to(std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  const bool is_lower = bytes < std::exchange(limit_, bytes);
  if (bytes == 0) {
    end_keeper();
  } else if (is_lower) {
    notify(0);
  }
}

void PageReserve::start_keeper(const std::string& daemon_program) {
  auto [ours, theirs] = packet_sockets();
  keeper_ = launch({daemon_program, {std::string(keep_pages_flag)}}, {.control = theirs.get()});
  socket_ = std::move(ours);
}

void PageReserve::end_keeper() {
  if (keeper_ != 0) {
    kill_and_reap(std::exchange(keeper_, 0));
    socket_.reset();
  }
}

// Whatever ended or stopped this keeper would do the same to the next, so none is started.
void PageReserve::notify(pid_t started_step) {
  if (keeper_ != 0 && !park::send(socket_.get(), KeeperNotice{started_step, limit_})) {
    spdlog::info("no huge pages are kept between steps: the keeper does not listen");
    end_keeper();
    is_on_ = false;
  }
}

} // namespace nvcc_lite
