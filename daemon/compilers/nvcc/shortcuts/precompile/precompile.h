// Short cut: gcc gets the start of the generated host code as a precompiled header.
//
// gcc reads all its tokens before it parses any, so it cannot be parked. But cudafe++'s outputs
// start alike where its inputs do. That start is compiled once, and each unit compiles the rest:
//
//   typedef unsigned char __u_char;  ...  the last line of common.cuh     start.h.gch
//   static void scale(float* x) { ... }   #include "unit.cudafe1.stub.c"  the rest
//
// The header loses which warnings its pragmas turned off, so gcc may warn more than it should. A
// result is therefore taken only if gcc was silent. Otherwise the whole text is compiled. Debug
// information can differ too, so the short cut is not taken where a flag records positions. Those
// that the code asks for, as with __builtin_LINE, stay right: both parts keep their line markers.
#pragma once

#include "compilers/nvcc/shortcuts/precompile/shelf.h"
#include "compilers/nvcc/unit.h"
#include "store/table.h"

namespace nvcc_lite {

class Precompiler {
public:
  Precompiler(const Unit& unit, const Cache& cache, StepRunner& steps, HeaderShelf& shelf)
      : unit_(unit), steps_(steps), shelf_(shelf), habits_(cache, "precompiling", Reach::local),
        last_compiles_(cache, "last host compile", Reach::local) {}

  // Gives the result of `host`, which is not in the cache. `generated` names its main input.
  Result<StepResult> run(const Step& host, const std::string& generated, const Pace& pace);

private:
  // What has been learned of the compiles with one set of flags.
  struct Habits {
    bool warns_in_error = false;
    std::optional<Landmark> popular{}; // The end of a start that many units had.

    static auto fields(auto& self) { return std::tie(self.warns_in_error, self.popular); }
  };
  // Of one unit.
  struct LastCompile {
    bool warned = false;
    std::vector<std::uint64_t> starts{}; // A hash of its text up to each piece.

    static auto fields(auto& self) { return std::tie(self.warned, self.starts); }
  };
  struct Subject;

  bool applies_to(const Step& host) const;
  std::optional<PrecompiledHeader> find_or_make_header(const Subject& subject, const Habits& habits,
                                                       const LastCompile& last);
  void note_silent_compile(const Subject& subject, const Habits& habits);
  std::optional<std::size_t> piece_worth_precompiling(const Subject& subject, const Habits& habits,
                                                      const LastCompile& last) const;
  std::optional<PrecompiledHeader> make_header(const Subject& subject, std::size_t last_piece);
  std::optional<StepResult> run_with(const Subject& subject, const PrecompiledHeader& header);

  const Unit& unit_;
  StepRunner& steps_;
  HeaderShelf& shelf_;
  Table<Habits> habits_;
  Table<LastCompile> last_compiles_;
};

} // namespace nvcc_lite
