// A step as a value: one run of one tool, from named inputs to named outputs.
#pragma once

#include "base/key.h"
#include "engine/step/scratch.h"
#include "process/process.h"

#include <map>

namespace nvcc_lite {

struct Tool {
  std::string path{};
  Digest identity{}; // Of the program and whatever it loads or starts.
  Words files{};     // Those, for a run on another machine.
};

// For people and for scheduling. It is no part of the key.
struct StepLabel {
  std::string name{};
  std::string arch{};
  bool counted = false; // Whether it counts towards hit rates.

  std::string text() const { return arch.empty() ? name : name + ' ' + arch; }
};

// An argument, or a variable as NAME=value.
struct StepWord {
  StepWord(std::string word) : text(word), keyed(std::move(word)) {}
  StepWord(const char* word) : StepWord(std::string(word)) {}
  StepWord(std::string word, std::optional<std::string> view)
      : text(std::move(word)), keyed(std::move(view)) {}

  std::string text;
  std::optional<std::string> keyed; // Nothing, where another part of the step stands for it.
};

using StepWords = std::vector<StepWord>;
StepWords keyed(const Words& words);
StepWords unkeyed(const Words& words);
Words text_of(const StepWords& words);

struct Input {
  std::string view{}; // What the digest is of: "bytes", "tokens", and so on.
  Digest digest{};
  // Called only if the step has to run. A local step has none for what it reads by itself.
  std::function<Result<Blob>()> contents{};

  static Input exact(const Blob& blob);
};

struct LaidOutFile {
  std::string name{};
  std::uint64_t positions = 0; // A hash of its lines of code with their numbers.

  bool operator==(const LaidOutFile&) const = default;
  static auto fields(auto& s) { return std::tie(s.name, s.positions); }
};

// Where a step's text stands in the user's files. A key may leave this out; diagnostics show it.
struct Layout {
  // What the tool copies into its diagnostics from the files themselves. The quoted lines are
  // enough only where no macros are left: a note can name a #define that another line selects.
  enum class Quoting : std::uint8_t { nothing, quoted_lines, whole_files };

  std::vector<LaidOutFile> files{};
  Digest exact{};
  Quoting quoting = Quoting::nothing;
};

enum class Locality : std::uint8_t {
  closed,     // Runs in an empty folder, with only its own inputs and variables.
  local,      // Runs in the caller's folder with the caller's variables, and is watched.
  discovery,  // Local, and never stored: what it reads is what a local step may read.
  question,   // A discovery that is too brief to queue, and is not recorded.
  whole_call, // Local, and what it read and wrote is for its caller to judge.
  reference,  // Runs where the caller would, and nothing is learned from it.
};

struct Step {
  StepLabel label{};
  Tool tool{};
  Locality locality = Locality::closed;
  StepWords arguments{};
  StepWords variables{};
  // Arguments refer to inputs and outputs through in_step_folder().
  std::map<std::string, Input, std::less<>> inputs{};
  Words outputs{};
  Layout layout{};
  Words keyed_files{};            // Files that it reads, and that the command's own key stands for.
  bool ignores_full_disk = false; // Whether the tool may cut an output short and still succeed.
  bool stays_here = false;        // No other machine could stand in for this one.
};

// The only way to a step's key.
Key key_of(const Step& step);

struct StepResult {
  Diagnostics diagnostics{};
  std::map<std::string, Blob, std::less<>> outputs{};
  Cost cost{};
  Accesses accesses{}; // Of a watched step that has just run.

  Digest made_from{};                // The exact text that any positions in the outputs come from.
  std::vector<LaidOutFile> marked{}; // The files that a generated source names, as they were then.
  bool shows_positions = false;      // Set where positions turn out to have reached the outputs.
  bool storable = true;
  bool reused = false;

  const Blob& output(std::string_view name) const { return outputs.at(std::string(name)); }
};

} // namespace nvcc_lite
