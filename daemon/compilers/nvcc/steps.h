// One maker for each kind of step in nvcc's plan. None runs anything or looks in the cache.
#pragma once

#include "compilers/nvcc/strategy.h"
#include "compilers/nvcc/text.h"
#include "compilers/shared/step_kinds.h"

namespace nvcc_lite {

// A flag that is not known is taken to show them, unless the self-check has passed with it.
bool may_show_positions(const ToolCall& front_end, const Strategy& how);

// A front end's last line after errors, which has the name that --orig_src_file_name gave it.
std::string end_of_error_summary(std::string_view source);

Step cudafe_step(const Unit& unit, const Strategy& how, const Text& text, ScratchFolder& scratch);

// Whether the text's positions reach what cicc writes.
bool device_shows_positions(const DevicePlan& device, const Text& text);
// Where cudafe++ does not run, there is no module id: cicc makes its own.
Step cicc_step(const Unit& unit, const Strategy& how, const DevicePlan& device, const Text& text,
               const std::optional<Blob>& module_id, ScratchFolder& scratch);
// The same run of cicc on `text`, whose line markers name no checkout.
Step with_other_markers(Step cicc, const Blob& text);
// Turns a run of cicc into one that stops before optimising.
Step as_front_end(Step cicc, StepKind kind);

// Its layout names the files of the PTX's line table, which ptxas looks at.
Step ptxas_step(const Unit& unit, const Assembly& assembly, const Blob& ptx);

// `files` has one for each image. With none, the result is the empty fatbin.
Step fatbinary_step(const Unit& unit, const ToolCall& call, const std::vector<Image>& images,
                    const std::vector<Blob>& files);
// The output of cicc or an assembler that an image is.
const std::string& file_of(const Image& image);

struct GeneratedCode {
  Blob host;
  Blob stub;
  Blob fatbin_c;
  std::optional<Blob> tile_fatbin_c{};
};

// It writes "object.o".
Result<Step> host_step(const Unit& unit, const Strategy& how, const GeneratedCode& code);

} // namespace nvcc_lite
