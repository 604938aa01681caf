#include "compilers/nvcc/shortcuts/precompile/shelf.h"

#include "common/util/paths.h"

#include <filesystem>

namespace nvcc_lite {
namespace {

constexpr std::size_t max_starts = 100'000;
constexpr std::size_t max_units_of_a_start = 8;

} // namespace

std::optional<PrecompiledHeader> HeaderShelf::find(const SeamedText& text, ScratchFolder& scratch) {
  const std::lock_guard lock(mutex_);
  for (auto piece = text.pieces.rbegin(); piece != text.pieces.rend(); ++piece) {
    const auto item = std::ranges::find(items_, piece->start, &Item::start);
    if (item == items_.end()) {
      continue;
    }
    items_.splice(items_.begin(), items_, item);
    PrecompiledHeader header = item->header;
    header.file.path = scratch.new_folder() + "/header";
    std::error_code error; // The file may be gone, or in another caller's temporary folder.
    std::filesystem::create_hard_link(item->header.file.path, header.file.path, error);
    return error ? std::nullopt : std::optional(std::move(header));
  }
  return std::nullopt;
}

bool HeaderShelf::claim(const Digest& start) {
  const std::lock_guard lock(mutex_);
  return claimed_.insert(start).second;
}

void HeaderShelf::add(const Digest& start, PrecompiledHeader header, ScratchFolder& scratch,
                      std::uint64_t max_bytes) {
  const std::string lasting = std::string(folder_of(scratch.path())) + start.hex() + ".gch";
  std::filesystem::create_hard_link(header.file.path, lasting);
  header.file.path = lasting;
  const std::uint64_t bytes = header.file.size();

  const std::lock_guard lock(mutex_);
  items_.push_front({start, std::move(header), bytes});
  std::uint64_t sum = 0;
  std::erase_if(items_, [&](const Item& item) {
    sum += item.bytes;
    if (sum <= max_bytes) {
      return false;
    }
    unlink(item.header.file.path.c_str());
    return true;
  });
}

void HeaderShelf::count_compile(const SeamedText& text, const Digest& unit) {
  const std::lock_guard lock(mutex_);
  if (popularity_.size() > max_starts) {
    popularity_.clear();
    claimed_.clear();
  }
  for (const SeamedText::Piece& piece : text.pieces) {
    Popularity& popularity = popularity_[piece.start.low];
    ++popularity.compiles;
    if (popularity.units.size() < max_units_of_a_start) {
      popularity.units.insert(unit.low);
    }
  }
}

std::optional<std::size_t> HeaderShelf::last_piece_with(const SeamedText& text, unsigned compiles,
                                                        unsigned units) {
  const std::lock_guard lock(mutex_);
  for (std::size_t index = text.pieces.size(); index-- > 0;) {
    const auto found = popularity_.find(text.pieces[index].start.low);
    if (found != popularity_.end() && found->second.compiles >= compiles &&
        found->second.units.size() >= units) {
      return index;
    }
  }
  return std::nullopt;
}

} // namespace nvcc_lite
