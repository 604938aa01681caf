#include "compilers/nvcc/plan/module_id.h"

#include "base/digest.h"
#include "common/util/paths.h"

#include <boost/crc.hpp>
#include <fmt/core.h>

#include <functional>

namespace nvcc_lite {
namespace {

constexpr std::size_t tail_length = 8;

std::string_view tail_of(std::string_view id) {
  const Words parts = split(id, "_");
  const std::size_t length = parts.size() > 2 ? parse_number<std::size_t>(parts[1]).value_or(0) : 0;
  const std::size_t start = length == 0 ? 0 : parts[0].size() + parts[1].size() + length + 4;
  return id.substr(std::min(start, id.size()));
}

std::string hash_of(std::string_view text) {
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", crc.checksum());
}

std::string tail_for(std::string_view symbol) {
  return symbol.size() <= tail_length ? std::string(symbol) : hash_of(symbol);
}

} // namespace

std::string ModuleNaming::told_file() const {
  return nameless ? step_file::stem + ".cu" : source;
}

std::string ModuleNaming::told_path() const {
  return nameless ? told_file() : hashed_path();
}

std::string ModuleNaming::hashed_path() const {
  const std::string name(file_name(source));
  return scope == Scope::object ? object.hex() + '/' + name : name;
}

ToolCall ModuleNaming::applied_to(ToolCall front_end) const {
  front_end.set("--orig_src_file_name", told_file());
  front_end.set("--orig_src_path_name", told_path());
  if (seeded && has(front_end.arguments, "--gen_module_id_file")) {
    front_end.arguments.insert(front_end.arguments.begin(),
                               {"--frandom-seed", std::string(module_seed)});
  }
  return front_end;
}

std::string head_of_id(std::string_view path, std::string_view file) {
  std::string name(file_name(file));
  std::ranges::replace_if(name, std::not_fn(is_identifier_char), '_');
  return fmt::format("{}_{}_{}_", hash_of(path), name.size(), name);
}

bool id_comes_from(std::string_view id, std::string_view symbol) {
  return tail_for(symbol) == tail_of(id);
}

bool id_has_no_symbol(std::string_view id) {
  return tail_of(id).size() > tail_length || tail_of(id) == fmt::format("{:0>8}", module_seed);
}

} // namespace nvcc_lite
