// One pass of the preprocessor over a unit, for the host or for one arch, and its text: pruned,
// and whole if that is needed.
//
// What a pass showed is stored beside the state of its inputs. So a request that finds the inputs
// known, and only asks for other archs, can look up every step without running the preprocessor.
#pragma once

#include "compilers/nvcc/unit/unit.h"
#include "source/pruning.h"

#include <list>

namespace nvcc_lite {

// A text that a front end can be given.
struct PassText {
  TextSummary summary{};
  std::vector<std::uint32_t> roots{}; // Those that its literals name.
  bool pruned = false;
  LineSet altered{};
  std::optional<Digest> outside_host_bodies{};
  std::function<Result<Blob>()> contents{};

  // Why a tool's result on this text may not be what the whole text would give, or nothing.
  std::optional<std::string> doubt_about(const Result<StepResult>& result) const;

  static auto fields(auto& s) {
    return std::tie(s.summary, s.roots, s.pruned, s.altered, s.outside_host_bodies);
  }
};

// What is known of the code that a pass has dropped.
struct Verdict {
  bool complete = true;
  std::vector<Mark> noisy{};          // These have warnings. Sorted.
  std::optional<std::string> doubt{}; // Why the whole text is needed.
};

class Pass {
public:
  struct Findings {
    std::optional<std::string> device_code{}; // The first sign of any, with its place.
    bool emits_device_code = true;            // A guess, which only orders the work.
    Digest outside_toolkit{};

    static auto fields(auto& s) {
      return std::tie(s.device_code, s.emits_device_code, s.outside_toolkit);
    }
  };

  // `arch` is empty for the host. Without `rules`, the text stays whole.
  Pass(const Unit& unit, const ResultCache& results, const HostCall& call, std::string arch,
       std::optional<PruningRules> rules);

  Status prepare(const Pace& pace);

  // These hold after `prepare`.
  const PassText& text() const { return text_; }
  const Findings& findings() const { return findings_; }
  const Diagnostics& diagnostics() const { return diagnostics_; }
  const std::vector<Mark>& unchecked() const { return unchecked_; }
  const MarksByFile& compiled() const { return compiled_; }
  const std::vector<KeptDeclaration>& kept() const { return kept_; }
  unsigned order() const { return call_.order; }

  // Widens the text in use, as far as the verdict asks for.
  Status accept(const Verdict& verdict);
  // Calls `run` with the text in use. If the result may be due to pruning, it gives that up for
  // good, and calls `run` with the whole text.
  Result<StepResult> with_text(const std::function<Result<StepResult>(const PassText&)>& run);
  const PassText& text_in_use() const { return wider_.empty() ? text_ : wider_.back(); }
  Result<CheckText> text_to_check(const std::vector<Mark>& marks, Templates templates);

  void remember(const Digest& state) const;

private:
  struct Stored;

  PruningRules rules_for(const Program& program) const;
  Digest key(const Digest& state) const;
  bool recall();
  Result<Blob> preprocessed();
  PassText describe(const Blob& blob) const;
  PassText describe(PrunedText& pruned) const;
  Result<PassText> analyse();
  Status use_whole_text(const std::string& why);
  Result<bool> is_the_codes_own(const Rejection& rejection);

  const Unit& unit_;
  const Workshop& shop_;
  const Toolkit& toolkit_;
  const ResultCache& results_;
  HostCall call_;
  std::string arch_;
  std::optional<PruningRules> rules_;
  Pace pace_;

  PassText text_;
  Findings findings_;
  Diagnostics diagnostics_;
  std::vector<Mark> unchecked_;
  MarksByFile compiled_;
  std::vector<KeptDeclaration> kept_;
  bool recalled_ = false;
  std::recursive_mutex mutex_;
  std::optional<Blob> preprocessed_;
  std::optional<PassText> remade_;
  std::list<PassText> wider_;
  Verdict verdict_{false};
};

} // namespace nvcc_lite
