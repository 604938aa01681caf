// A small CUDA unit with a header, and a seeded series of edits to it.
#pragma once

#include "common/util/text.h"

#include <cstdint>
#include <random>

namespace nvcc_lite::testing {

class Mutator {
public:
  explicit Mutator(std::uint32_t seed);

  // Makes one more edit, on top of the earlier ones, and describes it.
  std::string mutate();

  std::string source() const; // unit.cu
  std::string header() const; // unit.h
  bool compiles() const;

private:
  enum class Kind : std::uint8_t;
  struct Slot;

  static const std::vector<Slot>& slots();
  std::size_t pick(std::size_t count) { return random_() % count; }
  Kind draw_kind();
  std::string change_slot(Kind kind);
  std::string set_slot(std::size_t slot, std::size_t choice);
  std::string change_gap(Kind kind);
  std::string render(std::string_view pattern, std::size_t first_gap) const;

  std::mt19937 random_;
  std::vector<Kind> deck_;
  std::vector<std::size_t> choices_; // For each slot.
  Words gaps_;
  int serial_ = 0;

  // A slot that turns cut-offs off is put back after a few edits, so that they fire again.
  std::optional<std::size_t> passing_slot_;
  std::vector<Kind> edits_while_passing_;
};

} // namespace nvcc_lite::testing
