#include "compilers/shared/elf.h"

#include "common/util/codec.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace nvcc_lite {
namespace {

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw FormatError("the object is cut short or is not 64-bit ELF");
  }
  return bytes.substr(offset, size);
}

template <typename Struct>
Struct load(std::string_view bytes, std::uint64_t offset) {
  Struct value{};
  const std::string_view source = slice(bytes, offset, sizeof value);
  std::memcpy(&value, source.data(), source.size());
  return value;
}

ElfSymbol::Scope scope_of(const Elf64_Sym& symbol) {
  switch (ELF64_ST_BIND(symbol.st_info)) {
  case STB_LOCAL:
    return ElfSymbol::Scope::local;
  case STB_GLOBAL:
    return ElfSymbol::Scope::global;
  default:
    return ElfSymbol::Scope::weak;
  }
}

void pad_to(std::string& bytes, std::uint64_t alignment) {
  alignment = std::clamp<std::uint64_t>(alignment, 1, 4096);
  bytes.resize((bytes.size() + alignment - 1) / alignment * alignment);
}

} // namespace

bool ElfObject::recognizes(std::string_view bytes) {
  return bytes.starts_with(ELFMAG "\2\1");
}

ElfObject::ElfObject(std::string_view bytes)
    : bytes_(bytes), header_(load<Elf64_Ehdr>(recognizes(bytes) ? bytes : "", 0)) {
  // An object with very many sections keeps their count in the first of them.
  const std::uint64_t count =
      header_.e_shnum != 0 ? header_.e_shnum : load<Elf64_Shdr>(bytes, header_.e_shoff).sh_size;
  for (std::uint64_t index = 0; index < count; ++index) {
    sections_.push_back(load<Elf64_Shdr>(bytes, header_.e_shoff + index * sizeof(Elf64_Shdr)));
  }
}

std::string_view ElfObject::contents_of(const Elf64_Shdr& section) const {
  const bool stored = section.sh_type != SHT_NOBITS && section.sh_type != SHT_NULL;
  return stored ? slice(bytes_, section.sh_offset, section.sh_size) : "";
}

std::string_view ElfObject::string_at(std::size_t table, std::size_t offset) const {
  const std::string_view strings = table < sections_.size() ? contents_of(sections_[table]) : "";
  const std::string_view rest = strings.substr(std::min(offset, strings.size()));
  return rest.substr(0, rest.find('\0'));
}

std::string_view ElfObject::name_of(const Elf64_Shdr& section) const {
  return string_at(header_.e_shstrndx == SHN_XINDEX ? sections_[0].sh_link : header_.e_shstrndx,
                   section.sh_name);
}

std::optional<std::size_t> ElfObject::index_of(std::string_view name) const {
  for (std::size_t index = 0; index < sections_.size(); ++index) {
    if (name_of(sections_[index]) == name) {
      return index;
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> ElfObject::section(std::string_view name) const {
  const auto index = index_of(name);
  return index ? std::optional(contents_of(sections_[*index])) : std::nullopt;
}

std::vector<ElfSection> ElfObject::sections() const {
  std::vector<ElfSection> all;
  all.reserve(sections_.size());
  for (const Elf64_Shdr& section : sections_) {
    const std::string_view name = name_of(section);
    // A cubin has kinds of its own that take no room in the file.
    const bool is_stored = section.sh_offset + section.sh_size <= bytes_.size() &&
                           !name.starts_with(".nv.shared") && !name.ends_with(".nv.global");
    all.push_back({name, section, is_stored ? contents_of(section) : ""});
  }
  return all;
}

std::vector<ElfSymbol> ElfObject::symbols() const {
  std::vector<ElfSymbol> symbols;
  for (const Elf64_Shdr& section : sections_) {
    const std::string_view table = section.sh_type == SHT_SYMTAB ? contents_of(section) : "";
    for (std::size_t at = sizeof(Elf64_Sym); at < table.size(); at += sizeof(Elf64_Sym)) {
      const auto symbol = load<Elf64_Sym>(table, at);
      const bool has_section =
          symbol.st_shndx < std::min<std::size_t>(sections_.size(), SHN_LORESERVE);
      symbols.push_back({string_at(section.sh_link, symbol.st_name), scope_of(symbol),
                         symbol.st_shndx != SHN_UNDEF,
                         static_cast<unsigned char>(ELF64_ST_TYPE(symbol.st_info)),
                         static_cast<unsigned char>(ELF64_ST_VISIBILITY(symbol.st_other)),
                         has_section ? name_of(sections_[symbol.st_shndx]) : "", symbol.st_value,
                         symbol.st_size});
    }
  }
  return symbols;
}

std::string ElfObject::with_section(std::string_view name, std::string_view contents) const {
  const std::size_t replaced = index_of(name).value();
  std::vector<std::size_t> order(sections_.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t index) { return sections_[index].sh_offset; });

  std::vector<Elf64_Shdr> sections = sections_;
  std::string object(sizeof header_, '\0');
  object.reserve(bytes_.size() + contents.size() + 4096);
  for (const std::size_t index : order) {
    Elf64_Shdr& section = sections[index];
    pad_to(object, section.sh_addralign);
    section.sh_offset = object.size();
    object += index == replaced ? contents : contents_of(sections_[index]);
  }
  sections[replaced].sh_size = contents.size();
  pad_to(object, alignof(Elf64_Shdr));
  Elf64_Ehdr header = header_;
  header.e_shoff = object.size();
  std::memcpy(object.data(), &header, sizeof header);
  return object.append(reinterpret_cast<const char*>(sections.data()),
                       sections.size() * sizeof(Elf64_Shdr));
}

} // namespace nvcc_lite
