#include "compilers/nvcc/images/line_table.h"

#include "base/file_stat.h"
#include "common/util/codec.h"
#include "common/util/paths.h"
#include "compilers/nvcc/images/fatbin.h"

#include <cstring>

namespace nvcc_lite {
namespace {

// DWARF's unsigned numbers are the codec's.
std::string stamp_of(const std::string& path) {
  const FileStat stat = FileStat::of(path);
  return encode(std::chrono::floor<std::chrono::seconds>(stat.modified).count()) +
         encode(stat.size);
}

std::string_view take_string(std::string_view& bytes) {
  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  bytes.remove_prefix(std::min(text.size() + 1, bytes.size()));
  return text;
}

std::string_view take_number(std::string_view& bytes) {
  const auto* last = std::ranges::find_if(bytes, [](unsigned char byte) { return byte < 0x80; });
  const std::string_view number = bytes.substr(0, last - bytes.begin() + 1);
  bytes.remove_prefix(number.size());
  return number;
}

// In DWARF 2 and 3:
//   table  := header {folder} 0 {file} 0 program
//   header := length (4) version (2) 8 bytes, count (1), count - 1 bytes
//   file   := name 0, folder's number, time, size
// `table` lies in `bytes`. Returns false if a stamp has to stay as it is.
bool restamp_table(std::string& bytes, std::string_view table, const std::string& working_folder) {
  constexpr std::size_t count_at = 14;
  if (table.size() <= count_at || (table[4] != 2 && table[4] != 3)) {
    return false;
  }
  table.remove_prefix(
      std::min<std::size_t>(count_at + static_cast<unsigned char>(table[count_at]), table.size()));
  Words folders{working_folder};
  for (std::string_view name; !(name = take_string(table)).empty();) {
    folders.push_back(absolute_in(working_folder, name));
  }
  for (std::string_view name; !(name = take_string(table)).empty();) {
    const auto folder = decode<std::size_t>(take_number(table));
    const char* place = table.data();
    const std::size_t time_width = take_number(table).size();
    const std::size_t width = time_width + take_number(table).size();
    const std::string stamp =
        folder < folders.size() ? stamp_of(absolute_in(folders[folder], name)) : "";
    if (stamp.size() != width) {
      return false;
    }
    stamp.copy(&bytes[place - bytes.data()], width);
  }
  return true;
}

// `cubin` lies in `bytes`.
bool restamp_cubin(std::string& bytes, std::string_view cubin, const std::string& folder) {
  for (auto [name, header, tables] : ElfObject(cubin).sections()) {
    if (!name.ends_with(".debug_line") || contains(name, ".rel")) {
      continue;
    }
    for (std::uint32_t length = 0; tables.size() > sizeof length;) {
      std::memcpy(&length, tables.data(), sizeof length);
      const std::string_view table = tables.substr(0, sizeof length + length);
      if (!restamp_table(bytes, table, folder)) {
        return false;
      }
      tables.remove_prefix(table.size());
    }
  }
  return true;
}

} // namespace

Digest digest_of_stamp_widths(const Words& files, const std::string& folder) {
  Hasher hasher;
  for (const std::string& name : files) {
    hasher.update(stamp_of(absolute_in(folder, name)).size());
  }
  return hasher.digest();
}

bool restamp(std::string& product, const std::string& folder) {
  const std::optional<std::string_view> fatbin =
      is_fatbin(product) ? std::optional<std::string_view>(product) : fatbin_in(product);
  if (!fatbin) {
    return restamp_cubin(product, product, folder);
  }
  return std::ranges::all_of(images_in(*fatbin), [&](const PackedImage& image) {
    return !image.is_cubin() ||
           (!image.is_compressed() && restamp_cubin(product, image.payload, folder));
  });
}

} // namespace nvcc_lite
