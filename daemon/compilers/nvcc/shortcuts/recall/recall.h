// Short cut: what the preprocessor gave is remembered beside the state of the files that it read.
//
// After a full build, a call that only trims to one arch finds its files unchanged and no result.
// Its steps are all in the cache, and their keys need only the texts' summaries. With those at
// hand, it runs nothing but fatbinary. The texts themselves are not stored.
#pragma once

#include "compilers/nvcc/text.h"
#include "engine/results/result_cache.h"
#include "store/table.h"

namespace nvcc_lite {

class Recall {
public:
  // If a state that the files match has texts, what it stands for becomes an input of the call.
  Recall(const CacheUse& use, const ResultCache& results, InputLog& inputs);

  // Gives what `preprocess` would. That runs only if a step needs the text's contents.
  Texts::Maker before(Texts::Maker preprocess, std::stop_token stop) const;
  void remember(const Digest& state, const Plan& plan, const Texts& texts) const;

private:
  struct Row {
    std::string arch{};
    TextSummary summary{};         // Without the names of its files.
    std::vector<Location> files{}; // Those names.
    std::vector<std::uint32_t> roots{};
    DeviceEvidence evidence{};

    static auto fields(auto& s) {
      return std::tie(s.arch, s.summary, s.files, s.roots, s.evidence);
    }
  };

  bool is_on_;
  Roots roots_;
  Table<std::vector<Row>> table_;
  Digest state_{};
  std::vector<Row> rows_;
};

} // namespace nvcc_lite
