// nvcc's plan for one unit, as a value that is free of temporary names.
//
//   host:    preprocess -> cudafe++ ------------------------------> host compile
//                             | module id            stub of one ^        ^
//   device:  preprocess ->  cicc  -> ptxas -> fatbinary --------------------
//            (for each virtual arch) (for each real arch)
//
// Each step sees its files under the names of `PlanNames`, whatever nvcc would call them.
#pragma once

#include "common/settings/arch.h"
#include "compilers/host/flags.h"

namespace nvcc_lite {

struct ToolCall {
  std::string program{};
  Words arguments{};
  unsigned order = 0; // Its place in the plan, which is that of its diagnostics.
  bool positions = false;

  std::optional<std::string> value_of(std::string_view flag) const;
  void set(std::string_view flag, const std::string& value); // If the flag is there.
};

struct HostCall {
  HostFlags flags{}; // Without -E, -c and -o. A pass has the source among them.
  unsigned order = 0;
};

struct HostPlan {
  HostCall pass{};
  ToolCall cudafe{};
  HostCall compile{};
  std::size_t stub_device = 0; // The one whose stub the host compile includes.
};

struct DevicePlan {
  enum class Use : std::uint8_t {
    code,
    symbols, // Trimmed away, but a device link needs a stand-in.
    none,    // Trimmed away. It serves at most for the stub.
  };

  Arch arch{};
  HostCall pass{};
  ToolCall cicc{};
  Words products{}; // Of the PTX, the LTO IR and the OptiX IR, those that it writes.
  Use use = Use::code;

  bool wanted() const { return use == Use::code; }
};

struct Assembly {
  Arch arch{};
  std::size_t device = 0;
  ToolCall ptxas{};       // It may write nothing, and only check the PTX.
  bool stands_in = false; // Its cubin has the symbols of the real one, and only traps.
};

struct Image {
  enum class Kind : std::uint8_t { cubin, ptx, lto };

  Kind kind = Kind::cubin;
  Arch arch{};
  std::size_t device = 0;
  std::size_t assembly = 0; // For a cubin.
  std::string flag{};       // fatbinary's, up to the file's name.
};

struct PlanNames {
  std::string stem;

  std::string with(std::string_view suffix) const { return stem + std::string(suffix); }
  std::string host_text() const { return with(".cpp4.ii"); }
  std::string device_text() const { return with(".cpp1.ii"); }
  std::string generated() const { return with(".cudafe1.cpp"); }
  std::string stub() const { return with(".cudafe1.stub.c"); }
  std::string device_c() const { return with(".cudafe1.gpu"); }
  std::string module_id() const { return with(".module_id"); }
  std::string ptx() const { return with(".ptx"); }
  std::string lto() const { return with(".ltoir"); }
  std::string cubin() const { return with(".cubin"); }
  std::string fatbin() const { return with(".fatbin"); }
  std::string fatbin_c() const { return with(".fatbin.c"); }
};

struct Plan {
  PlanNames names{};
  Words variables{};     // NAME=value
  std::string notices{}; // nvcc's own warnings.
  std::string host_program{};
  std::optional<HostPlan> host{};
  std::vector<DevicePlan> devices{};
  std::vector<Assembly> assemblies{};
  std::optional<ToolCall> fatbinary{}; // Without its images.
  std::vector<Image> images{};
  std::optional<HostCall> listing_pass{}; // With no host side: a host pass for the depfile alone.

  // Whether a device link will combine its device code with other units'.
  bool is_device_linked() const;
  bool keeps_unused_device_code() const;
  bool writes_ir() const; // For LTO or OptiX.
  bool has_front_end_flag(std::initializer_list<std::string_view> flags) const;
};

std::string label_of(const Arch& arch); // "sm_86"

} // namespace nvcc_lite
