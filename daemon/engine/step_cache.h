// The results of single steps.
//
// A key may leave out line numbers and file names. Diagnostics show those, so an entry that has any
// also has a witness: the contents and positions of just the files that they name. It serves only
// while the witness holds, and then with the caller's own spelling of the names.
#pragma once

#include "engine/job.h"
#include "engine/preprocessed.h"

namespace nvcc_lite {

struct CachedStep {
  StepResult result{};
  Digest made_from{};              // The exact text that the outputs' own positions come from.
  bool needs_same_text = false;    // Set where positions turn out to have reached the outputs.
  std::vector<TextFile> anchors{}; // The files that a generated source names, as they were then.
  bool storable = true;            // False if its inputs changed while it ran.
};

// How much of a named file's contents a witness holds. The quoted lines are enough only for a step
// whose input has no macros left: a note can name a #define that another line selects.
enum class Witnessed : std::uint8_t { whole_files, quoted_lines };

class StepCache {
public:
  // `text` is what the step's input was preprocessed to; null for a step keyed on its exact inputs.
  StepCache(Job& job, const TextSummary* text, Witnessed witnessed = Witnessed::whole_files)
      : job_(job), text_(text), witnessed_(witnessed) {}

  std::optional<CachedStep> find(const Digest& key) const;
  void store(const Digest& key, const CachedStep& step) const;

  // Finds the step and notes the reuse, or else calls `make` and stores what it returns.
  CachedStep find_or_make(const Digest& key, const StepLabel& label,
                          const std::function<CachedStep()>& make) const;

  CachedStep fresh(StepResult result) const;
  bool is_fresh(const CachedStep& step) const;

  // Those of the step's anchors that have moved since.
  Words moved_anchors(const CachedStep& step) const;

private:
  struct Stored;

  Words names() const;
  Digest contents_behind(std::string_view diagnostics, const std::string& name) const;
  Digest witness(const Stored& stored) const;

  Job& job_;
  const TextSummary* text_;
  Witnessed witnessed_;
};

// The key of a step that has no hidden input: its tool, arguments and input files.
Key exact_key(const Job& job, const Step& step);

} // namespace nvcc_lite
