#include "compilers/nvcc/verify/images.h"

#include "base/key.h"
#include "common/settings/arch.h"
#include "common/util/codec.h"
#include "compilers/nvcc/device/line_table.h"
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

Digest digest_of_image(std::string_view image, const std::string& folder) {
  if (!ElfObject::recognizes(image)) {
    return Digest::of(image);
  }
  const std::string stamped = with_present_stamps(std::string(image), folder);
  Key key("cubin");
  for (const auto& [name, contents] : ElfObject(stamped).sections()) {
    key.add(name, name.ends_with(".note.nv.tkinfo") ? Digest() : Digest::of(contents));
  }
  return key.digest();
}

std::vector<Digest> digests_of_images(std::string_view fatbin, const Words& stand_ins,
                                      const std::string& folder) {
  std::vector<Digest> digests;
  ImageHeader header{};
  for (std::size_t at = 16; at + sizeof header <= fatbin.size();
       at += header.header_size + header.payload_size) {
    std::memcpy(&header, &fatbin[at], sizeof header);
    if (header.header_size < sizeof header || header.payload_size > fatbin.size() ||
        header.header_size > fatbin.size() - at) {
      throw FormatError("a fatbin is not of the known format");
    }
    const std::string image =
        unpack(header, fatbin.substr(at + header.header_size, header.payload_size));
    const auto is_this_arch = [&](const std::string& label) {
      return Arch::parse(label).value_or(Arch()).number == header.arch;
    };
    if (ElfObject::recognizes(image) && std::ranges::any_of(stand_ins, is_this_arch)) {
      continue;
    }
    digests.push_back(
        Key("image")
            .add("kind", encode(header.kind) + encode(header.arch) + encode(header.flags))
            .add("contents", digest_of_image(image, folder))
            .digest());
  }
  return digests;
}

} // namespace

std::optional<std::string> compare_image(std::string_view ours, std::string_view plain,
                                         const std::string& folder) {
  return digest_of_image(ours, folder) == digest_of_image(plain, folder)
             ? std::nullopt
             : std::optional("the outputs differ");
}

std::optional<std::string> compare_fatbins(std::string_view ours, std::string_view plain,
                                           const Makeup& makeup, const std::string& folder) {
  const std::vector<Digest> our_images =
      digests_of_images(ours, makeup.device_linked ? makeup.trimmed : Words(), folder);
  const std::vector<Digest> plain_images = digests_of_images(plain, {}, folder);
  if (makeup.trimmed.empty() && our_images.size() != plain_images.size()) {
    return "the fatbins hold different images";
  }
  const bool same = std::ranges::all_of(
      our_images, [&](const Digest& image) { return has(plain_images, image); });
  return same ? std::nullopt : std::optional("a device image differs");
}

} // namespace nvcc_lite
