// Decides where to park a tool, from the texts that it has been given.
//
// Parking is not free: the process that goes on has to copy each page that it writes. So a copy is
// parked only at a seam up to which another text has already been the same. With three units behind
// one header, the first runs as usual, the second parks at the header's end, and the third resumes.
//
// A copy that only the unit itself could use is parked if its next edit is likely to come after the
// same seam: after an edit to the source, or the second to one header. The exception is a very long
// text, whose first run may park after its includes on a guess.
//
// The seams at which units parted are also stored as landmarks. When the text before a landmark has
// changed, every unit behind it is about to be rebuilt, so the very first parks there. That also
// serves a daemon which has just started.
#pragma once

#include "engine/step/step.h"

#include <unordered_map>
#include <unordered_set>

namespace nvcc_lite {

struct Landmark {
  std::uint64_t landmark = 0;
  Digest start{}; // As it was when last seen.

  bool operator==(const Landmark&) const = default;
  static auto fields(auto& self) { return std::tie(self.landmark, self.start); }
};
using Landmarks = std::vector<Landmark>; // Of one family, the latest first.

// A text as one tool reads it, with certain arguments and variables: its family.
struct SeamedText {
  struct Piece {
    std::size_t end = 0; // The offset of the seam after it.
    std::uint64_t landmark = 0;
    std::string next_file{};
    bool is_before_source = false;
    Digest alone{}; // Of the family and its own bytes.
    Digest start{}; // Of the family and all the bytes up to its end.
  };

  static SeamedText of(const Digest& family, std::string_view text, const std::vector<Seam>& seams);

  // The piece that ends at the landmark.
  std::optional<std::size_t> find(const Landmark& mark) const;
  // The same, if the text before it is not as it was last seen.
  std::optional<std::size_t> find_changed(const Landmark& mark) const;

  std::size_t size = 0;
  std::vector<Piece> pieces{};
};

// How a text compares with those before it. Places are indices of pieces.
struct Likeness {
  std::optional<std::size_t> as_any{};   // The last piece of its longest known start.
  std::optional<std::size_t> as_other{}; // The same among other units.
  std::uint64_t other_unit = 0;          // The first that had that start.
  std::size_t bytes_shared_later = 0;    // In pieces after that, which other units have too.
  bool parts_as_before = false; // Whether an earlier text of the unit became new at the same seam.
  bool is_first_of_unit = false;
};

// Not thread-safe.
class SeenStarts {
public:
  // Also remembers the text.
  Likeness compare(const SeamedText& text, const Digest& unit);

private:
  struct Seen {
    std::uint64_t unit;
    bool by_several = false;
  };

  // Whether it has been seen at all, and whether in another unit.
  std::pair<bool, bool> note(const Digest& digest, const Digest& unit);

  std::unordered_map<std::uint64_t, Seen> seen_;
  std::unordered_set<std::uint64_t>
      partings_; // Each of a unit and the start after which it was new.
};

// The units that could resume from one parked copy, going by their latest texts.
class Audience {
public:
  Audience() = default;
  // For a copy that `unit` has parked at the end of that piece.
  Audience(const SeamedText& text, const Likeness& likeness, std::size_t piece, const Digest& unit);

  // Takes a text of the copy's family. True if the unit has just left: its last text fitted.
  bool note(const SeamedText& text, const Digest& unit);
  bool is_empty() const { return units_.empty(); }

private:
  std::size_t piece_ = 0;
  Digest start_{};
  std::unordered_set<std::uint64_t> units_;
};

struct WantedStop {
  std::size_t piece = 0;
  bool is_for_others = false;
};

// `resumed_at` is the offset from which the text will be read.
std::vector<WantedStop> choose_stops(const SeamedText& text, const Likeness& likeness,
                                     const Landmarks& landmarks, std::size_t resumed_at);

// A stop for the unit's first edit. `from` is where the run resumes, or where it last parks.
std::optional<WantedStop> guess_stop(const SeamedText& text, const Likeness& likeness,
                                     std::size_t from);

Landmarks updated(Landmarks landmarks, const SeamedText& text, const Likeness& likeness);

} // namespace nvcc_lite
