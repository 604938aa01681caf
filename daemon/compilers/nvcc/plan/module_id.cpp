#include "compilers/nvcc/plan/module_id.h"

#include "base/digest.h"
#include "common/util/paths.h"
#include "compilers/shared/elf.h"

#include <boost/crc.hpp>
#include <fmt/core.h>

namespace nvcc_lite {
namespace {

constexpr std::size_t tail_length = 8;

std::string_view tail_of(std::string_view id) {
  const Words parts = split(id, "_");
  const std::size_t length = parts.size() > 2 ? parse_number<std::size_t>(parts[1]).value_or(0) : 0;
  const std::size_t start = length == 0 ? 0 : parts[0].size() + parts[1].size() + length + 4;
  return id.substr(std::min(start, id.size()));
}

std::string tail_for(std::string_view symbol) {
  boost::crc_32_type crc;
  crc.process_bytes(symbol.data(), symbol.size());
  return symbol.size() <= tail_length ? std::string(symbol) : fmt::format("{:08x}", crc.checksum());
}

} // namespace

std::string shared_module_path(std::string_view source) {
  return std::string(file_name(source));
}

std::string private_module_path(std::string_view source, const Digest& object) {
  return object.hex() + '/' + shared_module_path(source);
}

Plan with_module_naming(Plan plan, const ModuleNaming& naming) {
  const auto apply = [&](ToolCall& call) {
    call.set("--orig_src_path_name", naming.path);
    if (naming.seeded && has(call.arguments, "--gen_module_id_file")) {
      call.arguments.insert(call.arguments.begin(), {"--frandom-seed", std::string(module_seed)});
    }
  };
  if (plan.host) {
    apply(plan.host->cudafe);
  }
  for (DevicePlan& device : plan.devices) {
    apply(device.cicc);
  }
  return plan;
}

bool id_is_safe_in(std::string_view object, std::string_view id) {
  const std::vector<ElfSymbol> symbols = ElfObject(object).symbols();
  const auto shows_id = [&](const ElfSymbol& symbol) {
    return symbol.scope != ElfSymbol::Scope::local && contains(symbol.name, id);
  };
  return std::ranges::none_of(symbols, shows_id) ||
         std::ranges::any_of(symbols, [&](const ElfSymbol& symbol) {
           return symbol.scope == ElfSymbol::Scope::global && symbol.defined &&
                  tail_for(symbol.name) == tail_of(id);
         });
}

bool id_is_random(std::string_view id) {
  return tail_of(id).size() > tail_length;
}

} // namespace nvcc_lite
