// An nvcc command line, with its options files and flag variables.
//
// It is read only for the key and the outputs. What it means is asked of nvcc, which gets the
// words as the caller wrote them.
#pragma once

#include "compilers/nvcc/args/options.h"
#include "compilers/shared/outputs.h"

namespace nvcc_lite {

struct NvccFlag {
  NvccEffect effect = NvccEffect::plain;
  std::string name{}; // The short name with its dash, or the word of an input or a forwarded flag.
  std::string value{};
  Words spelled{}; // Its words on the command line; none if it came from a file or a variable.
};

struct NvccCommand {
  std::vector<NvccFlag> flags{};
  Words options_texts{};
  std::string source{};
  Outputs outputs{};

  // Finds the source and the outputs. Fails unless the call can be taken apart into steps.
  Status understand();

  bool names(std::initializer_list<std::string_view> names) const;
  bool wants_native_arch() const;

  // The words of the command line, less the flags with these effects.
  Words arguments_without(std::initializer_list<NvccEffect> effects) const;

  // `native_archs` is what -arch=native resolves to.
  KeyedCommand key(const Invocation& call, const Words& native_archs) const;
};

// `arguments` starts with the compiler.
Result<NvccCommand> read_nvcc_command(const Words& arguments, const Invocation& call);

} // namespace nvcc_lite
