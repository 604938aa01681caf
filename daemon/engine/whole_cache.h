// Whole results, found without running anything.
//
//   manifest   at the command's key: the ids of its recent InputStates, newest first
//   state      at its id, which is a hash of the command's key and the state
//   result     at (state id, variant, and the paths that the result is bound to)
#pragma once

#include "engine/job.h"

namespace nvcc_lite {

// What besides its inputs shows in a result.
enum class Binding : std::uint8_t {
  portable,
  paths,            // The spelling of the roots, and the working folder.
  paths_and_output, // Also the output's absolute path.
};

struct Product {
  std::string bytes{};
  Diagnostics diagnostics{};
  Words dependencies{};
  std::string notes{}; // The compiler's own, encoded.
};

struct KeyedCommand {
  Key key;
  Roots roots;
  std::string recorded_folder; // The working folder, as debug information would show it.
};

class WholeCache {
public:
  // `variant` holds the settings that choose among the results of one state.
  WholeCache(Job& job, KeyedCommand command, Key variant);

  // On a hit, also fills in the job's record.
  std::optional<Product> find();

  // After a miss: the states that matched and had no result.
  const std::vector<std::shared_ptr<const MatchedState>>& matches() const { return matches_; }

  // Call before anything reads the inputs. Notes why the lookup missed.
  void begin_compile();

  // Call after everything has read them. Returns nothing, and notes why, if they cannot be tracked.
  std::optional<CapturedInputs> capture(const InputList& inputs);

  // Whether any of the sources has been written to since the compile began.
  bool changed_meanwhile(const Words& sources) const;

  // Returns the state's id.
  Digest store(CapturedInputs inputs, const Product& product, Binding binding);

  const Roots& roots() const { return roots_; }
  Key& bind_to_paths(Key& key) const;

private:
  struct Stored;

  Place place() const { return {roots_, job_.request.folder, job_.request.environment}; }
  Digest result_key(const Digest& state, Binding binding) const;
  Digest memo_key() const;
  std::shared_ptr<const MatchedState> memorize(const Digest& id, const InputState& state,
                                               Snapshot snapshot);
  std::optional<Product> find_among(const std::vector<Digest>& states);
  std::optional<Product> find_result(const std::shared_ptr<const MatchedState>& match);

  Job& job_;
  Key command_;
  Digest manifest_key_;
  Roots roots_;
  std::string recorded_folder_;
  Key variant_;
  std::vector<Digest> tried_;
  std::vector<std::shared_ptr<const MatchedState>> matches_;
  FileTime started_{};
};

} // namespace nvcc_lite
