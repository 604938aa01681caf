// Runs steps, or finds their results in the cache.
//
// A key may leave out line numbers and file names. Diagnostics show those, so an entry that has any
// also has a digest of what they show: the positions and quoted text of just the files that they
// name. It serves only while that holds, and then with the caller's own spelling of the names.
#pragma once

#include "engine/exec/executor.h"
#include "engine/inputs/file_table.h"
#include "engine/inputs/input_log.h"
#include "engine/results/cache_use.h"
#include "engine/schedule/history.h"
#include "engine/step/trace.h"

namespace nvcc_lite {

class StepRunner {
public:
  StepRunner(CacheUse use, Executor& executor, ScratchFolder& scratch, InputLog& inputs,
             const History& history, Trace& trace)
      : use_(std::move(use)), executor_(executor), scratch_(scratch), inputs_(inputs),
        history_(history), trace_(trace) {}

  // Always runs it. What a watched step read goes to the input log.
  Result<StepResult> run(const Step& step, const Pace& pace);
  // Of equal steps, also of other requests, one runs and the others then find it.
  Result<StepResult> cached(const Step& step, const Pace& pace);
  // The same, where `make` stands for the run.
  Result<StepResult> find_or_make(const Step& step, const Pace& pace,
                                  const std::function<Result<StepResult>()>& make);

  std::optional<StepResult> find(const Step& step, Reach reach = Reach::shared);
  void store(const Step& step, const StepResult& result);
  void note_reused(const StepLabel& label, StepSource source, const Cost& cost);

  double expected_seconds(const StepLabel& label, double otherwise) const;
  std::optional<Cost> last_cost(const StepLabel& label) const {
    return history_.find(label.text());
  }
  Blob blob(std::string_view bytes) { return scratch_.new_blob(bytes); }
  std::string new_folder() { return scratch_.new_folder(); }
  UsedEntries used() const;

private:
  struct Stored;

  Digest address_of(const Step& step) const;
  Digest shown_by(const Stored& stored, const Layout& layout);
  void note_used(const Digest& address, const Stored& stored);

  CacheUse use_;
  Executor& executor_;
  ScratchFolder& scratch_;
  InputLog& inputs_;
  const History& history_;
  Trace& trace_;
  mutable std::mutex mutex_;
  UsedEntries used_;
};

} // namespace nvcc_lite
