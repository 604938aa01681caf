#include "engine/parking/starts.h"

#include "process/park_protocol.h"

namespace nvcc_lite {
namespace {

constexpr std::size_t max_seen = 500'000; // About 25 MB, and the pieces of some hundred texts.
constexpr std::size_t max_landmarks = 6;
// A front end takes seconds for this much, and a copy in huge pages adds a few percent to that.
constexpr std::size_t gain_worth_a_guess = 4'000'000;

// A front end reads this much in about 50 ms, which is what a fork and its first copies cost.
std::size_t large_gain(const SeamedText& text) {
  return std::max<std::size_t>(300'000, text.size / 10);
}

// A process that has been forked already copies its pages anyway. And a project's own header takes
// longer than its size suggests, as it puts the templates of the others to use.
std::size_t small_gain(const SeamedText& text) {
  return std::max<std::size_t>(16'000, text.size / 200);
}

} // namespace

SeamedText SeamedText::of(const Digest& family, std::string_view text,
                          const std::vector<Seam>& seams) {
  SeamedText seamed{text.size()};
  Hasher start;
  start.update(family);
  std::size_t done = 0;
  for (const Seam& seam : seams) {
    const Digest bytes = Digest::of(text.substr(done, seam.offset - done));
    start.update(bytes);
    seamed.pieces.push_back({seam.offset,
                             seam.landmark,
                             std::string(seam.next_file),
                             seam.is_before_source,
                             {bytes.high ^ family.high, bytes.low ^ family.low},
                             start.digest()});
    done = seam.offset;
  }
  return seamed;
}

// A header's last line may also end a part of it that comes before an include, so the last counts.
std::optional<std::size_t> SeamedText::find(const Landmark& mark) const {
  for (std::size_t index = pieces.size(); index-- > 0;) {
    if (pieces[index].landmark == mark.landmark) {
      return index;
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> SeamedText::find_changed(const Landmark& mark) const {
  const std::optional<std::size_t> piece = find(mark);
  return piece && pieces[*piece].start != mark.start ? piece : std::nullopt;
}

std::pair<bool, bool> SeenStarts::note(const Digest& digest, const Digest& unit) {
  const auto [entry, is_new] = seen_.try_emplace(digest.low, Seen{unit.low});
  Seen& seen = entry->second;
  seen.by_several |= seen.unit != unit.low;
  return {!is_new, seen.by_several};
}

Likeness SeenStarts::compare(const SeamedText& text, const Digest& unit) {
  if (seen_.size() > max_seen) {
    seen_.clear();
    partings_.clear();
  }
  Likeness likeness;
  std::size_t begin = 0;
  bool parts_by_own_text = false;
  for (std::size_t index = 0; index < text.pieces.size(); ++index) {
    const SeamedText::Piece& piece = text.pieces[index];
    const auto [is_known, is_others] = note(piece.start, unit);
    const bool piece_is_others = note(piece.alone, unit).second;
    const bool ends_as_others = note({.low = piece.landmark}, unit).second;
    // If the unit goes on with a header that others read too, it is theirs that stand in the way.
    if (likeness.as_other && index == *likeness.as_other + 1) {
      parts_by_own_text = !ends_as_others;
    }
    if (is_known) {
      likeness.as_any = index;
    }
    if (is_others) {
      likeness.as_other = index;
      likeness.other_unit = seen_.at(piece.start.low).unit;
    } else if (piece_is_others && parts_by_own_text) {
      likeness.bytes_shared_later += piece.end - begin;
    }
    begin = piece.end;
  }
  if (!text.pieces.empty()) {
    likeness.is_first_of_unit = !note({.low = text.pieces[0].start.low ^ unit.low}, unit).first;
  }
  if (likeness.as_any) {
    const Digest& known = text.pieces[*likeness.as_any].start;
    likeness.parts_as_before = !partings_.insert(known.low ^ unit.low).second;
  }
  return likeness;
}

Audience::Audience(const SeamedText& text, const Likeness& likeness, std::size_t piece,
                   const Digest& unit)
    : piece_(piece), start_(text.pieces[piece].start), units_{unit.low} {
  if (piece <= likeness.as_other) {
    units_.insert(likeness.other_unit);
  }
}

bool Audience::note(const SeamedText& text, const Digest& unit) {
  if (piece_ < text.pieces.size() && text.pieces[piece_].start == start_) {
    units_.insert(unit.low);
    return false;
  }
  return units_.erase(unit.low) > 0;
}

std::vector<WantedStop> choose_stops(const SeamedText& text, const Likeness& likeness,
                                     const Landmarks& landmarks, std::size_t resumed_at) {
  std::map<std::size_t, bool> candidates; // From a piece to whether other units would resume there.
  if (likeness.as_any &&
      (text.pieces[*likeness.as_any].is_before_source || likeness.parts_as_before)) {
    candidates[*likeness.as_any] = false;
  }
  if (likeness.as_other) {
    candidates[*likeness.as_other] = true;
  }
  for (const Landmark& mark : landmarks) {
    if (const auto piece = text.find_changed(mark)) {
      candidates[*piece] = true;
    }
  }
  // Of two that lie close together the first serves more texts, and loses little.
  std::vector<WantedStop> stops;
  std::size_t from = resumed_at;
  for (const auto& [piece, is_for_others] : candidates) {
    const std::size_t least_gain = is_for_others && from > 0 ? small_gain(text) : large_gain(text);
    if (stops.size() < park::max_stops && text.pieces[piece].end >= from + least_gain) {
      stops.push_back({piece, is_for_others});
      from = text.pieces[piece].end;
    }
  }
  return stops;
}

// It comes a little before the last include's end, so that the unit's own header may change too.
std::optional<WantedStop> guess_stop(const SeamedText& text, const Likeness& likeness,
                                     std::size_t from) {
  if (!likeness.is_first_of_unit) {
    return std::nullopt;
  }
  const auto stop = std::ranges::find_if(text.pieces, [&](const SeamedText::Piece& piece) {
    return piece.end + small_gain(text) >= text.pieces.back().end;
  });
  if (stop->end < from + gain_worth_a_guess) {
    return std::nullopt;
  }
  return WantedStop{static_cast<std::size_t>(stop - text.pieces.begin())};
}

Landmarks updated(Landmarks landmarks, const SeamedText& text, const Likeness& likeness) {
  if (!likeness.as_other) {
    return landmarks;
  }
  // Until a second unit has come with the changed start, each one has to see it as changed.
  for (Landmark& mark : landmarks) {
    if (const auto piece = text.find(mark); piece && *piece <= *likeness.as_other) {
      mark.start = text.pieces[*piece].start;
    }
  }
  const SeamedText::Piece& parting = text.pieces[*likeness.as_other];
  if (std::ranges::find(landmarks, parting.landmark, &Landmark::landmark) == landmarks.end()) {
    landmarks.insert(landmarks.begin(), {parting.landmark, parting.start});
    landmarks.resize(std::min(landmarks.size(), max_landmarks));
  }
  return landmarks;
}

} // namespace nvcc_lite
