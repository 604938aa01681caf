// The daemon's precompiled headers, and how often each start has been compiled. Any thread may use
// it. The files lie among the daemon's temporary ones, and go when it ends.
#pragma once

#include "engine/parking/starts.h"

#include <list>
#include <mutex>
#include <set>

namespace nvcc_lite {

struct PrecompiledHeader {
  Blob file;
  std::size_t length = 0; // Of the start that it stands for.
  std::string pragmas{};  // Those about warnings in that start.
};

class HeaderShelf {
public:
  struct Popularity {
    unsigned compiles = 0;
    std::set<std::uint64_t> units{}; // The first few.
  };

  // The longest that the text starts with. Its file is linked into `scratch`, and so cannot go.
  std::optional<PrecompiledHeader> find(const SeamedText& text, ScratchFolder& scratch);

  // True for only one caller, who is then to make the header for this start.
  bool claim(const Digest& start);
  // The headers that were used longest ago go, until all fit in `max_bytes`.
  void add(const Digest& start, PrecompiledHeader header, ScratchFolder& scratch,
           std::uint64_t max_bytes);

  void count_compile(const SeamedText& text, const Digest& unit);
  // The last piece up to which the text is that popular.
  std::optional<std::size_t> last_piece_with(const SeamedText& text, unsigned compiles,
                                             unsigned units);

private:
  struct Item {
    Digest start;
    PrecompiledHeader header;
    std::uint64_t bytes;
  };

  std::mutex mutex_;
  std::list<Item> items_; // Most recently used first.
  std::set<Digest> claimed_;
  std::unordered_map<std::uint64_t, Popularity> popularity_;
};

} // namespace nvcc_lite
