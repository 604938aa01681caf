#include "compilers/nvcc/images/cubin.h"

#include "compilers/shared/elf.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>

namespace nvcc_lite {
namespace {

//   .nv.info := { Attribute, and `value` more bytes if its format is `sized` }
struct Attribute {
  static constexpr std::uint8_t sized = 4;
  static constexpr std::uint8_t frame_size = 0x11;
  static constexpr std::uint8_t register_count = 0x2f;

  std::uint8_t format;
  std::uint8_t kind;
  std::uint16_t value;
};

// What follows an attribute of either of those kinds.
struct FunctionFigure {
  std::uint32_t symbol;
  std::uint32_t value;
};

// In a symbol's st_other. Without it, a function is a __device__ one.
constexpr unsigned char is_entry = 0x10;

using Figures = std::map<std::uint32_t, unsigned>; // By the symbol's index.

Figures figures_in(std::string_view info, std::uint8_t kind) {
  Figures figures;
  Attribute attribute{};
  while (info.size() >= sizeof attribute) {
    std::memcpy(&attribute, info.data(), sizeof attribute);
    info.remove_prefix(sizeof attribute);
    const std::string_view more =
        info.substr(0, attribute.format == Attribute::sized ? attribute.value : 0);
    info.remove_prefix(more.size());
    if (FunctionFigure figure{}; attribute.kind == kind && more.size() == sizeof figure) {
      std::memcpy(&figure, more.data(), more.size());
      figures[figure.symbol] = figure.value;
    }
  }
  return figures;
}

} // namespace

std::vector<CubinKernel> kernels_in(std::string_view cubin) {
  const ElfObject elf(cubin);
  std::map<std::string_view, std::string_view> sections;
  for (const ElfSection& section : elf.sections()) {
    sections[section.name] = section.contents;
  }
  Figures registers = figures_in(sections[".nv.info"], Attribute::register_count);
  Figures frames = figures_in(sections[".nv.info"], Attribute::frame_size);
  const std::string_view table = sections[".symtab"];

  std::vector<CubinKernel> kernels;
  std::uint32_t index = 0;
  for (const ElfSymbol& symbol : elf.symbols()) {
    ++index;
    const std::size_t other = index * sizeof(Elf64_Sym) + offsetof(Elf64_Sym, st_other);
    if (symbol.type == STT_FUNC && symbol.defined && other < table.size() &&
        (table[other] & is_entry) != 0) {
      kernels.push_back({symbol.name, sections[symbol.section], registers[index], frames[index]});
    }
  }
  return kernels;
}

} // namespace nvcc_lite
