// Asks tools about themselves, and makes all that was looked at an input of the call.
#pragma once

#include "base/memo.h"
#include "engine/results/step_runner.h"

#include <any>

namespace nvcc_lite {

class Prober {
public:
  struct Answer {
    std::any value;
    Accesses accesses; // It holds while these do.
    FileTime asked;
  };
  using Answers = Memo<Answer>;

  Prober(const CacheUse& use, StepRunner& steps, InputLog& inputs, Answers& known)
      : use_(use), steps_(steps), inputs_(inputs), known_(known) {}

  // Runs a step whose locality is `question`.
  Result<StepResult> ask(const Step& step);

  // For a question that has one answer for many calls. `read` makes the value from the step's
  // result, and all else that the value depends on is in `key`.
  template <typename Value, typename Read>
  Result<Value> remembered(Key key, const Step& step, Read read) {
    TRY_LET(value,
            recall_or_ask(std::move(key), step, [&](const StepResult& result) -> Result<std::any> {
              TRY_LET(made, read(result));
              return std::any(std::move(made));
            }));
    return std::any_cast<Value>(std::move(value));
  }

  // Finds a program as execvp does.
  std::optional<std::string> find_program(std::string_view name, std::string_view search_path) {
    return inputs_.find_program(name, search_path);
  }
  Result<Digest> contents_of(const std::string& path);
  void note_look(const std::string& path, Looks looks) { inputs_.add_discovered(path, looks); }
  void note_variables(const Words& names) { inputs_.add_variables(names); }
  // Of the files that were read, by their names without folders.
  Digest digest_of_files(const Accesses& accesses) const;

  const Invocation& call() const { return use_.call; }
  ScratchFolder& scratch() const { return steps_.scratch(); }

private:
  Result<std::any> recall_or_ask(Key key, const Step& step,
                                 const std::function<Result<std::any>(const StepResult&)>& read);

  const CacheUse& use_;
  StepRunner& steps_;
  InputLog& inputs_;
  Answers& known_;
};

} // namespace nvcc_lite
