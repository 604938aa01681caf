// libFuzzer targets for the parsers that read outside input. NVCC_LITE_FUZZ_TARGET names one.
//
// A parser may refuse. It may not crash, hang, throw anything but its documented error, or accept
// something that breaks what its callers rely on.
#include "common/util/files.h"
#include "compilers/host/command.h"
#include "compilers/nvcc/args/command.h"
#include "compilers/nvcc/plan/plan_reader.h"
#include "compilers/nvcc/plan/trimming.h"
#include "compilers/shared/forwarder.h"
#include "compilers/shared/layouts.h"
#include "engine/inputs/input_state.h"
#include "source/device_code.h"
#include "source/markers.h"
#include "source/outline.h"
#include "source/stand_ins.h"
#include "store/entry.h"

#include <sys/mman.h>

#include <filesystem>

namespace nvcc_lite {
namespace {

void require(bool holds) {
  if (!holds) {
    std::abort();
  }
}

template <typename Value>
void require_round_trip(const Value& value) {
  const std::string bytes = encode(value);
  require(encode(decode<Value>(bytes)) == bytes);
}

// The input is one argument on each line, then a zero byte and the text of the options file "f".
Invocation call_from(const char* compiler, std::string_view input) {
  const std::size_t end = std::min(input.find('\0'), input.size());
  write_file("f", input.substr(std::min(end + 1, input.size())));
  Invocation call{{}, {compiler}, std::filesystem::current_path()};
  for (std::string_view rest = input.substr(0, end); !rest.empty();) {
    const std::string_view word = take_line(rest);
    (word.starts_with("NVCC_") ? call.environment.entries : call.arguments).emplace_back(word);
  }
  return call;
}

void fuzz_nvcc_arguments(std::string_view input) {
  const Invocation call = call_from("nvcc", input);
  if (auto command = read_nvcc_command(call.arguments, call); command && command->understand()) {
    // nvcc gets the caller's own words.
    require(command->arguments_without({}) ==
            Words(call.arguments.begin() + 1, call.arguments.end()));
    command->wants_native_arch();
  }
}

void fuzz_gcc_arguments(std::string_view input) {
  if (auto command = read_gcc_command(call_from("gcc", input)); command && command->understand()) {
    require(has(command->arguments(), command->source));
    if (command->outputs.depfile) {
      parse_depfile(render_depfile(*command->outputs.depfile, {command->source}, command->source,
                                   DepfileStyle::gcc));
    }
  }
}

void require_sound(const Plan& plan) {
  require(!plan.host || plan.host->stub_device < plan.devices.size());
  for (const Assembly& assembly : plan.assemblies) {
    require(assembly.device < plan.devices.size());
  }
  for (const Image& image : plan.images) {
    require(image.device < plan.devices.size());
    require(image.kind != Image::Kind::cubin || image.assembly < plan.assemblies.size());
  }
}

void fuzz_plan(std::string_view input) {
  if (const auto plan = read_plan(input, {"/keep", "k.cu", "k.o"})) {
    require_sound(*plan);
    const Plan trimmed = trim(*plan, {{*Arch::parse("86")}});
    require_sound(trimmed);
    require(trimmed.images.empty() == plan->images.empty());
  }
}

template <typename Value>
void receive_from(std::string_view bytes, Value (*receive)(int)) {
  const UniqueFd stream(memfd_create("message", 0));
  write_all(stream.get(), bytes);
  lseek(stream.get(), 0, SEEK_SET);
  try {
    require_round_trip(receive(stream.get()));
  } catch (const FormatError&) {
    return;
  } catch (const std::system_error& error) {
    require(error.code() == std::errc::connection_reset);
  }
}

void fuzz_protocol(std::string_view input) {
  const std::string body = encode(std::string(protocol_version)).append(input);
  const auto length = static_cast<std::uint32_t>(body.size());
  const std::string framed =
      "NVL1" + std::string(reinterpret_cast<const char*>(&length), sizeof length) + body;
  receive_from(input, receive_request);
  receive_from(framed, receive_request);
  receive_from(
      framed, +[](int socket) { return receive_reply(socket, 1 << 20); });
}

void fuzz_entries(std::string_view input) {
  const Digest key = Digest::of("key");
  const std::string sealed = seal_entry(key, input, 1);
  require(open_entry(key, sealed) == input);
  require(!open_entry(key, input));

  // No mutation finds a checksum, so the input is also given a right one, as the frame.
  const Digest checksum = Digest::of(input);
  std::string entry =
      sealed.substr(0, sealed.find(std::string("\x28\xb5\x2f\xfd")) - sizeof checksum);
  entry.append(reinterpret_cast<const char*>(&checksum), sizeof checksum).append(input);
  require(input.empty() || is_intact_entry(key, entry));
  open_entry(key, entry);
}

void fuzz_manifests(std::string_view input) {
  static FileTable files;
  static const std::string folder = std::filesystem::current_path();
  try {
    auto state = decode<InputState>(input);
    require_round_trip(state);
    Roots roots;
    roots.add_folder(folder);
    const Environment environment;
    const Place place{roots, folder, environment};
    check_inputs(state, place, files);

    differences_from(state, place, files);
  } catch (const FormatError&) {
    return;
  }
}

void fuzz_scripts(std::string_view input) {
  write_file("script", input);
  if (const auto program = forwarded_to("script", {})) {
    require(program->starts_with('/') && access(program->c_str(), X_OK) == 0);
    require(input.starts_with("#!") && contains(input, "\"$@\""));
  }
}

void fuzz_sources(std::string_view input) {
  outline_of(input);
  summarize(input, TextKind::preprocessed);
  const std::string text = "# 1 \"u.cu\"\n# 1 \"u.h\" 1\n" + std::string(input);
  find_device_code(text, [](std::string_view) { return Origin::user; });
  const std::string delayed = delay_markers(text, "v.cu");
  for (const Seam& seam : find_seams(delayed)) {
    require(seam.offset > 0 && seam.offset <= delayed.size());
  }
  pin_lines(delayed, nothing_is_installed);
  if (const auto renamed = RenamedText::of(delayed, nothing_is_installed)) {
    require(renamed->with_real_names(renamed->text) == delayed);
  }
}

using Target = void (*)(std::string_view);

Target chosen_target() {
  const std::map<std::string, Target> targets{{"nvcc-arguments", fuzz_nvcc_arguments},
                                              {"gcc-arguments", fuzz_gcc_arguments},
                                              {"plan", fuzz_plan},
                                              {"protocol", fuzz_protocol},
                                              {"entries", fuzz_entries},
                                              {"manifests", fuzz_manifests},
                                              {"scripts", fuzz_scripts},
                                              {"sources", fuzz_sources}};
  return targets.at(Environment::current().get("NVCC_LITE_FUZZ_TARGET"));
}

} // namespace
} // namespace nvcc_lite

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto target = nvcc_lite::chosen_target();
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
