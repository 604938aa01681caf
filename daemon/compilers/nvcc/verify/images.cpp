#include "compilers/nvcc/verify/images.h"

#include "base/key.h"
#include "common/util/codec.h"
#include "compilers/shared/elf.h"

#include <lz4.h>
#include <zstd.h>

#include <array>
#include <cstring>

namespace nvcc_lite {
namespace {

//   fatbin := 16 bytes { ImageHeader, more of the header, payload }
struct ImageHeader {
  static constexpr std::uint64_t lz4 = 0x2000;
  static constexpr std::uint64_t zstd = 0x8000;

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

std::string unpack(const ImageHeader& header, std::string_view payload) {
  if ((header.flags & (ImageHeader::lz4 | ImageHeader::zstd)) == 0) {
    return std::string(payload);
  }
  payload = payload.substr(0, header.packed_size);
  std::string bytes(std::min<std::uint64_t>(header.unpacked_size, INT32_MAX), '\0');
  const std::size_t size =
      (header.flags & ImageHeader::zstd) != 0
          ? ZSTD_decompress(bytes.data(), bytes.size(), payload.data(), payload.size())
          : LZ4_decompress_safe(payload.data(), bytes.data(), static_cast<int>(payload.size()),
                                static_cast<int>(bytes.size()));
  // LTO's IR is packed in a way of its own, and has no names that could differ.
  return size <= bytes.size() ? bytes : std::string(payload);
}

Digest digest_of_image(std::string_view image) {
  if (!ElfObject::recognizes(image)) {
    return Digest::of(image);
  }
  Key key("cubin");
  for (const ElfSection& section : ElfObject(image).sections()) {
    if (!section.name.ends_with(".note.nv.tkinfo")) {
      const Elf64_Shdr& header = section.header;
      key.add(section.name, Digest::of(section.contents))
          .add("header",
               encode(std::vector<std::uint64_t>{header.sh_type, header.sh_flags, header.sh_size,
                                                 header.sh_info, header.sh_addralign}));
    }
  }
  return key.digest();
}

template <typename Visit>
void for_each_image(std::string_view fatbin, Visit visit) {
  ImageHeader header{};
  for (std::size_t at = 16; at + sizeof header <= fatbin.size();
       at += header.header_size + header.payload_size) {
    std::memcpy(&header, &fatbin[at], sizeof header);
    if (header.header_size < sizeof header || header.payload_size > fatbin.size() ||
        header.header_size > fatbin.size() - at) {
      throw FormatError("a fatbin is not of the known format");
    }
    visit(header, unpack(header, fatbin.substr(at + header.header_size, header.payload_size)));
  }
}

std::vector<Digest> digests_of_images(std::string_view fatbin) {
  std::vector<Digest> digests;
  for_each_image(fatbin, [&](const ImageHeader& header, const std::string& image) {
    digests.push_back(
        Key("image")
            .add("kind", encode(header.kind) + encode(header.arch) + encode(header.flags))
            .add("contents", digest_of_image(image))
            .digest());
  });
  return digests;
}

bool is_empty_image(std::string_view image) {
  if (!ElfObject::recognizes(image)) {
    return !contains_any(image, {".entry", ".func", ".global", ".const"});
  }
  return std::ranges::none_of(ElfObject(image).sections(), [](const ElfSection& section) {
    return section.header.sh_size > 0 &&
           starts_with_any(section.name, {".text.", ".nv.global", ".nv.constant"});
  });
}

} // namespace

Difference compare_image(std::string_view ours, std::string_view plain) {
  if (digest_of_image(ours) != digest_of_image(plain)) {
    return "the outputs differ";
  }
  return std::nullopt;
}

Difference compare_fatbins(std::string_view ours, std::string_view plain, bool is_trimmed) {
  const std::vector<Digest> our_images = digests_of_images(ours);
  const std::vector<Digest> plain_images = digests_of_images(plain);
  if (our_images.empty() || (!is_trimmed && our_images.size() != plain_images.size())) {
    return "the fatbins hold different images";
  }
  auto next = plain_images.begin();
  for (const Digest& image : our_images) {
    next = std::find(next, plain_images.end(), image);
    if (next == plain_images.end()) {
      return "a device image differs";
    }
    ++next;
  }
  return std::nullopt;
}

bool holds_device_code(std::string_view fatbin) {
  bool found = false;
  for_each_image(fatbin, [&](const ImageHeader&, const std::string& image) {
    found |= !is_empty_image(image);
  });
  return found;
}

} // namespace nvcc_lite
