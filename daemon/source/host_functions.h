// Finds the code that a device pass parses but never runs: what is neither device code nor
// constexpr.
#pragma once

#include "source/name_uses.h"

namespace nvcc_lite {

class HostFunctions {
public:
  struct Function {
    const Declaration* declaration;
    DeclarationIndex holder; // Itself, or for a special member its class.
  };

  explicit HostFunctions(const Program& program);

  // Also for a variable.
  bool is_host_code(DeclarationIndex index) const;
  // Those with a body, outside the toolkit's and the compiler's headers.
  const std::vector<Function>& all() const { return all_; }
  // The body, if all that it can do to device code is to instantiate templates. So it gives the
  // function no type, and holds no device lambda and no type of its own.
  std::optional<TokenRange> closed_body(const Function& function) const;

private:
  const Program& program_;
  ByName<Kinds> on_device_;
  std::vector<Function> all_;
};

} // namespace nvcc_lite
