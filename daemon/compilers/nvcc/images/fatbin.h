// Finds the fatbin in a host object, and the images in a fatbin.
#pragma once

#include "compilers/shared/elf.h"

#include <array>
#include <cstdint>

namespace nvcc_lite {

std::optional<std::string_view> fatbin_section_of(const ElfObject& object); // Its name.
std::optional<std::string_view> fatbin_in(std::string_view object);

//   fatbin := 16 bytes { ImageHeader, more of the header, payload }
struct ImageHeader {
  static constexpr std::uint64_t lz4 = 0x2000;
  static constexpr std::uint64_t zstd = 0x8000;
  static constexpr std::uint64_t arch_specific = 0x10'0000;
  static constexpr std::uint64_t family_specific = 0x20'0000;

  std::uint32_t kind;
  std::uint32_t header_size;
  std::uint64_t payload_size;
  std::uint32_t packed_size;
  std::array<std::uint32_t, 2> unused;
  std::uint32_t arch;
  std::uint64_t name;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t unpacked_size;
};

// A view: it lasts as long as the fatbin's bytes.
struct PackedImage {
  ImageHeader header;
  std::string_view payload;

  bool is_cubin() const;
  bool is_compressed() const;
  std::string arch_label() const; // "sm_90a"
  std::string unpack() const;
};

bool is_fatbin(std::string_view bytes);
std::vector<PackedImage> images_in(std::string_view fatbin); // Throws FormatError.

} // namespace nvcc_lite
