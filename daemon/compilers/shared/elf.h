// Reads a relocatable ELF object, and replaces one of its sections.
#pragma once

#include <elf.h>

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
  unsigned char type = STT_NOTYPE;
  unsigned char visibility = STV_DEFAULT;
  std::string_view section{}; // Its name.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  auto operator<=>(const ElfSymbol&) const = default;
};

struct ElfSection {
  std::string_view name;
  Elf64_Shdr header;
  std::string_view contents; // Empty if it takes no room in the file.
};

// A view: it lasts as long as the bytes. It throws FormatError for all but 64-bit little-endian
// ELF.
class ElfObject {
public:
  explicit ElfObject(std::string_view bytes);

  static bool recognizes(std::string_view bytes);

  std::optional<std::string_view> section(std::string_view name) const;
  std::vector<ElfSection> sections() const;
  std::vector<ElfSymbol> symbols() const; // In the table's order, without its null entry.

  // The sections after it move, as if the assembler had been given the new contents.
  std::string with_section(std::string_view name, std::string_view contents) const;

private:
  std::string_view contents_of(const Elf64_Shdr& section) const;
  std::string_view string_at(std::size_t table, std::size_t offset) const;
  std::string_view name_of(const Elf64_Shdr& section) const;
  std::optional<std::size_t> index_of(std::string_view name) const;

  std::string_view bytes_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Shdr> sections_;
};

} // namespace nvcc_lite
