// The daemon's side of the page keeper (process/page_keeper.h). Any thread may use it.
//
// It never waits for the keeper, so one that is dead or stuck costs only time.
#pragma once

#include "common/util/unique_fd.h"
#include "engine/schedule/scheduler.h"

namespace nvcc_lite {

class PageReserve : public SpareMemory {
public:
  // Where free pages stay with the machine, it is not needed, and does nothing.
  explicit PageReserve(bool is_needed) : is_on_(is_needed) {}
  PageReserve(const PageReserve&) = delete;
  ~PageReserve() override { end_keeper(); }

  // For as long as the step runs, it finds as many pages free as it grows by.
  void lend_to(pid_t step, const std::string& daemon_program);

  std::uint64_t bytes() override;
  std::uint64_t least_bytes() override { return bytes(); }
  // It also grows no further until the next call.
  void shrink_to(std::uint64_t bytes) override;

private:
  void start_keeper(const std::string& daemon_program);
  void end_keeper();
  void notify(pid_t started_step);

  std::mutex mutex_;
  bool is_on_;
  std::uint64_t limit_ = 0;
  pid_t keeper_ = 0;
  UniqueFd socket_;
};

} // namespace nvcc_lite
