#include "compilers/nvcc/verify/images.h"

#include "base/key.h"
#include "common/util/codec.h"
#include "compilers/nvcc/images/fatbin.h"

#include <algorithm>

namespace nvcc_lite {
namespace {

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

std::vector<Digest> digests_of_images(std::string_view fatbin) {
  std::vector<Digest> digests;
  for (const PackedImage& image : images_in(fatbin)) {
    const ImageHeader& header = image.header;
    digests.push_back(
        Key("image")
            .add("kind", encode(header.kind) + encode(header.arch) + encode(header.flags))
            .add("contents", digest_of_image(image.unpack()))
            .digest());
  }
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
  return std::ranges::any_of(
      images_in(fatbin), [](const PackedImage& image) { return !is_empty_image(image.unpack()); });
}

} // namespace nvcc_lite
