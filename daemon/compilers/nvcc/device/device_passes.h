// The device passes of one unit and the checks of their dropped code, running side by side. None
// of this waits for the host side.
#pragma once

#include "compilers/nvcc/unit/pass.h"
#include "engine/schedule/task_scope.h"

namespace nvcc_lite {

class DevicePasses {
public:
  // Starts them: for the archs that are in use, and for the one that gives the stub.
  DevicePasses(const Unit& unit, const ResultCache& results,
               const std::optional<PruningRules>& rules, const Pace& pace);

  void start_checks(const Pace& pace);

  bool has(std::size_t device) const { return passes_[device] != nullptr; }
  // These wait. Any thread may call them.
  Result<Pass*> pass(std::size_t device) const;
  Result<std::vector<Pass*>> all() const;
  // The same, once its dropped code is checked and its text widened to suit.
  Result<Pass*> checked(std::size_t device) const;

private:
  const Unit& unit_;
  std::vector<std::unique_ptr<Pass>> passes_;
  std::vector<std::shared_future<Status>> prepared_;
  std::vector<std::shared_future<Result<Verdict>>> verdicts_;
  TaskScope tasks_;
};

} // namespace nvcc_lite
