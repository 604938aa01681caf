// The preprocessed texts of a unit: one for the host, and one for each arch.
#pragma once

#include "compilers/nvcc/unit.h"
#include "engine/inputs/relocation.h"
#include "source/preprocessed.h"

namespace nvcc_lite {

// What one pass of the preprocessor gave. It never changes.
struct Text {
  TextSummary summary{};
  std::vector<std::uint32_t> roots{}; // Those that its literals name.
  DeviceEvidence evidence{};
  Diagnostics diagnostics{};
  std::function<Result<Blob>()> contents{};
};

Result<Text> preprocess(const Unit& unit, const HostCall& pass, const Roots& roots,
                        StepRunner& steps, const Pace& pace);

// Makes each text once, when it is first asked for. Any thread may ask.
class Texts {
public:
  using Maker = std::function<Result<Text>(const HostCall& pass, const Pace& pace)>;

  Texts(const Plan& plan, Maker make);

  const Result<Text>& make(const HostCall& pass, const Pace& pace);
  // For a pass that has succeeded.
  const Text& operator[](const HostCall& pass) const;

private:
  struct Slot {
    mutable std::mutex mutex;
    std::optional<Result<Text>> text;
  };

  Maker make_;
  std::map<unsigned, Slot> slots_; // By the pass's order.
};

} // namespace nvcc_lite
