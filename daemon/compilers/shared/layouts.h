// A preprocessed text, as a step sees it.
#pragma once

#include "engine/step/step.h"
#include "source/preprocessed.h"

namespace nvcc_lite {

inline Layout layout_of(const TextSummary& text, Layout::Quoting quoting) {
  Layout layout{{}, text.exact(), quoting};
  for (const TextFile& file : text.files) {
    layout.files.push_back({file.name, file.positions});
  }
  return layout;
}

inline Input input_of(const TextSummary& text, bool with_positions,
                      std::function<Result<Blob>()> contents) {
  return {with_positions ? "tokens and positions" : "tokens",
          with_positions ? text.exact() : text.tokens, std::move(contents)};
}

// Where one file's tokens end and another's begin. The seams refer to `text`.
std::vector<Seam> find_seams(std::string_view text);

} // namespace nvcc_lite
