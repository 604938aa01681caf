// One pass of the preprocessor over a unit: for the host, or for one arch.
//
// What a pass showed is stored beside the state of its inputs. So a request that finds the inputs
// known, and only asks for other archs, can look up every step without running the preprocessor.
#pragma once

#include "compilers/nvcc/device_code.h"
#include "compilers/nvcc/unit.h"

namespace nvcc_lite {

class Pass {
public:
  // `arch` is empty for the host.
  Pass(const Unit& unit, const HostCall& call, std::string arch);

  const TextSummary& summary() const { return facts_.summary; }
  const DeviceCode& device_code() const { return facts_.code; }
  const Diagnostics& diagnostics() const { return diagnostics_; }
  unsigned order() const { return call_.order; }

  // May run the preprocessor. Throws Abandoned if the files have changed meanwhile.
  const Blob& text();

  void add_to(InputList& inputs) const;
  void remember(const Digest& state) const;

private:
  struct Facts {
    TextSummary summary{};
    std::vector<std::uint32_t> roots{};
    DeviceCode code{};
    std::vector<Location> files{}; // Stored in place of the summary's names.

    static auto fields(auto& s) { return std::tie(s.summary, s.roots, s.code, s.files); }
  };

  Digest key(const Digest& state) const;
  bool recall();
  Facts preprocess();

  const Unit& unit_;
  const HostCall& call_;
  StepLabel label_;
  Facts facts_;
  Diagnostics diagnostics_;
  std::mutex mutex_;
  std::optional<Blob> text_;
};

} // namespace nvcc_lite
