// Reads a relocatable ELF object, and replaces one of its sections.
#pragma once

#include <elf.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nvcc_lite {

struct ElfSymbol {
  enum class Scope : std::uint8_t { local, weak, global };

  std::string_view name;
  Scope scope = Scope::local;
  bool defined = false;
  // Of a function: its bytes, and the names that its relocations hold.
  std::string_view code{};
  std::vector<std::string_view> references{};
};

// A view: it lasts as long as the bytes. It throws FormatError for all but 64-bit little-endian
// ELF.
class ElfObject {
public:
  explicit ElfObject(std::string_view bytes);

  static bool recognizes(std::string_view bytes);

  std::optional<std::string_view> section(std::string_view name) const;
  std::vector<std::pair<std::string_view, std::string_view>>
  sections() const; // Names and contents.
  std::vector<ElfSymbol> symbols(bool with_references = false) const;

  // The contents of the loaded sections, less the fatbin.
  std::vector<std::string_view> code_and_data() const;

  // The sections after it move, as if the assembler had been given the new contents.
  std::string with_section(std::string_view name, std::string_view contents) const;

private:
  std::string_view contents_of(const Elf64_Shdr& section) const;
  std::string_view string_at(std::size_t table, std::size_t offset) const;
  std::string_view name_of(const Elf64_Shdr& section) const;
  // By the section and the offset that they apply to.
  std::multimap<std::pair<std::size_t, std::uint64_t>, std::string_view> relocations() const;
  std::optional<std::size_t> index_of(std::string_view name) const;

  std::string_view bytes_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Shdr> sections_;
};

} // namespace nvcc_lite
