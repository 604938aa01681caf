#include "compilers/nvcc/args/other_ways.h"

#include "compilers/shared/command_key.h"
#include "compilers/shared/identify.h"
#include "compilers/shared/whole_call.h"

namespace nvcc_lite {
namespace {

using enum NvccEffect;

bool has_effect(const NvccCommand& command, NvccEffect effect) {
  return std::ranges::find(command.flags, effect, &NvccFlag::effect) != command.flags.end();
}

} // namespace

std::optional<WholeCall> whole_nvcc_call(const Invocation& call, const NvccCommand& command) {
  // The shell that runs nvcc's steps would expand these unseen.
  const std::string text = join(call.arguments, " ") + join(command.options_texts, " ");
  if (command.outputs.file.empty() || command.wants_native_arch() ||
      contains_any(text, {"$", "`"})) {
    return std::nullopt;
  }
  Words paths{relative_to_base(call, command.source)};
  for (const NvccFlag& flag : command.flags) {
    if (flag.effect == folders || flag.effect == headers) {
      paths.push_back(relative_to_base(call, flag.value));
    }
  }
  WholeCall whole{arguments_below_base(call, paths),
                  {command.source, command.outputs.file},
                  {command.outputs.file},
                  // The module id is a hash of the source's absolute path.
                  extension_of(command.source) == ".cu" || has_effect(command, language) ||
                      contains_any(text, {"-fprofile", "coverage"})};
  if (command.outputs.depfile) {
    whole.expected.push_back(command.outputs.depfile->path);
  }
  return whole;
}

std::optional<CallParts> split_nvcc_call(const Invocation& call, const NvccCommand& command) {
  const bool links = !has_effect(command, compile);
  const bool all_are_sources = has_effect(command, language);
  std::string program = "a.out";
  for (const NvccFlag& flag : command.flags) {
    const bool moves = flag.effect == input || flag.effect == output || flag.effect == language;
    if ((moves && flag.spelled.empty()) || flag.effect == opaque || flag.effect == depfile ||
        flag.effect == target || (flag.effect == dependencies && links) ||
        (flag.effect == output_folder && links) ||
        (flag.effect == output && (!links || starts_with_any(flag.value, {"/dev/", "/proc/"})))) {
      return std::nullopt;
    }
    program = flag.effect == output ? flag.value : program;
  }
  CallParts parts{.link = {call.arguments[0]}};
  for (const NvccFlag& flag : command.flags) {
    if (flag.effect != input || !(all_are_sources || is_named_like_source(flag.name))) {
      if (flag.effect == input && !links) {
        return std::nullopt;
      }
      append(parts.link, flag.effect == language ? Words() : flag.spelled);
      continue;
    }
    if (is_same_file(call, flag.name, program)) {
      return std::nullopt;
    }
    Words& words = parts.compiles.emplace_back(Words{call.arguments[0]});
    append(words, command.arguments_without({input, output}));
    std::erase_if(words, [](const std::string& word) {
      return is_one_of(word, {"-link", "--link"});
    });
    words.push_back(flag.name);
    if (links) {
      parts.objects.push_back(temporary_object(program, parts.compiles.size()));
      append(words, {"-c", "-o", parts.objects.back()});
      parts.link.push_back(parts.objects.back());
    }
  }
  if (links) {
    parts.link.emplace_back("-Wno-deprecated-gpu-targets"); // The compiles have said it.
  } else {
    parts.link.clear();
  }
  return parts.compiles.empty() ? std::nullopt : std::optional(parts);
}

} // namespace nvcc_lite
