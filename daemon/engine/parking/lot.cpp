#include "engine/parking/lot.h"

#include "base/assert.h"

namespace nvcc_lite {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t max_bays = 64;
// After this, a run no longer waits for another to park. That one may be stuck.
constexpr std::chrono::seconds patience{60};

} // namespace

ParkingLot::Ticket::Ticket(ParkingLot& lot, Request request, const Table<Landmarks>& landmarks,
                           const std::stop_token& stop)
    : lot_(lot), request_(std::move(request)) {
  const SeamedText& text = request_.text;
  const Landmarks known = landmarks.find(request_.family).value_or(Landmarks());
  std::unique_lock lock(lot_.mutex_);
  likeness_ = lot_.seen_.compare(text, request_.unit);
  if (const Landmarks now = updated(known, text, likeness_); now != known) {
    lock.unlock();
    landmarks.put(request_.family, now);
    lock.lock();
  }

  const bool is_settled = lot_.changed_.wait_for(lock, stop, patience, [&] {
    const auto deepest = find_deepest();
    return !deepest || lot_.bays_.at(deepest->first).process != nullptr;
  });
  if (stop.stop_requested()) {
    throw Cancelled();
  }
  if (!is_settled) {
    return;
  }
  std::size_t resumed_at = 0;
  if (const auto deepest = find_deepest()) {
    origin_ = deepest->first;
    lot_.bays_.at(*origin_).used = Clock::now();
    resumed_at = text.pieces[deepest->second].end;
  }
  stops_ = choose_stops(text, likeness_, known, resumed_at);
  if (request_.may_guess && stops_.size() < park::max_stops) {
    const std::size_t from = stops_.empty() ? resumed_at : text.pieces[stops_.back().piece].end;
    if (const std::optional<WantedStop> guess = guess_stop(text, likeness_, from)) {
      stops_.push_back(*guess);
    }
  }
  if (request_.always && stops_.empty() && !text.pieces.empty() &&
      text.pieces.back().end > resumed_at) {
    stops_ = {{text.pieces.size() - 1, true}};
  }
  stops_.resize(std::min<std::size_t>(stops_.size(), request_.room_for_copies));
  update_audiences(known);
  for (const WantedStop& wanted : stops_) {
    lot_.bays_.try_emplace(address_of(wanted.piece, !wanted.is_for_others));
  }
}

ParkingLot::Ticket::~Ticket() {
  const std::lock_guard lock(lot_.mutex_);
  withdraw_promises(stops_.size());
}

Digest ParkingLot::Ticket::address_of(std::size_t piece, bool has_read_others) const {
  const Digest& start = request_.text.pieces[piece].start;
  if (!has_read_others) {
    return start;
  }
  return Key("bay").add("start", start).add("other inputs", request_.other_inputs).digest();
}

std::optional<std::pair<Digest, std::size_t>> ParkingLot::Ticket::find_deepest() const {
  // No process can have read a start that has not been seen.
  for (std::size_t piece = likeness_.as_any ? *likeness_.as_any + 1 : 0; piece-- > 0;) {
    for (const bool has_read_others : {true, false}) {
      if (const Digest address = address_of(piece, has_read_others); lot_.bays_.contains(address)) {
        return std::pair(address, piece);
      }
    }
  }
  return std::nullopt;
}

// A run that is to park takes over the memory of the copies that no unit needs any more.
void ParkingLot::Ticket::update_audiences(const Landmarks& landmarks) {
  const bool others_will_follow = std::ranges::any_of(landmarks, [&](const Landmark& mark) {
    return request_.text.find_changed(mark).has_value();
  });
  for (auto entry = lot_.bays_.begin(); entry != lot_.bays_.end();) {
    Bay& bay = entry->second;
    if (!bay.process || bay.family != request_.family) {
      ++entry;
      continue;
    }
    const bool has_left = bay.audience.note(request_.text, request_.unit);
    const bool is_unneeded = bay.audience.is_empty() || (has_left && others_will_follow);
    entry = is_unneeded && !stops_.empty() ? lot_.end(entry) : std::next(entry);
  }
}

// The run has passed the first `count` stops, whether or not it has parked a copy at each.
void ParkingLot::Ticket::withdraw_promises(std::size_t count) {
  for (; settled_stops_ < count; ++settled_stops_) {
    const WantedStop& wanted = stops_[settled_stops_];
    const auto bay = lot_.bays_.find(address_of(wanted.piece, !wanted.is_for_others));
    if (bay != lot_.bays_.end() && !bay->second.process) {
      lot_.bays_.erase(bay);
    }
  }
  lot_.changed_.notify_all();
}

park::Orders ParkingLot::Ticket::orders() const {
  ASSERT(stops_.size() <= park::max_stops);
  park::Orders orders;
  for (const WantedStop& wanted : stops_) {
    orders.stops[orders.stop_count++] = {request_.text.pieces[wanted.piece].end,
                                         wanted.is_for_others};
  }
  return orders;
}

std::optional<ParkingLot::Bay> ParkingLot::Ticket::take_origin() {
  const std::lock_guard lock(lot_.mutex_);
  const auto bay = origin_ ? lot_.bays_.find(*origin_) : lot_.bays_.end();
  if (bay == lot_.bays_.end() || !bay->second.process) {
    return std::nullopt;
  }
  origin_seconds_ = bay->second.cpu_seconds;
  shared_bytes_ = bay->second.resident_bytes;
  return bay->second;
}

void ParkingLot::Ticket::origin_failed() {
  const std::lock_guard lock(lot_.mutex_);
  origin_seconds_ = 0;
  shared_bytes_ = 0;
  if (const auto bay = lot_.bays_.find(origin_.value());
      bay != lot_.bays_.end() && bay->second.process) {
    lot_.end(bay);
  }
}

void ParkingLot::Ticket::add(const park::Report& report, std::unique_ptr<ParkedProcess> process) {
  const std::lock_guard lock(lot_.mutex_);
  if (report.stop >= stops_.size()) {
    return;
  }
  withdraw_promises(report.stop + 1);
  Bay& bay = lot_.bays_[address_of(stops_[report.stop].piece, report.has_read_others)];
  if (bay.process) {
    lot_.dying_.emplace_back(std::move(process));
    return;
  }
  const std::uint64_t shared = std::exchange(shared_bytes_, report.resident_bytes);
  bay = {.process = std::move(process),
         .resident_bytes = report.resident_bytes,
         .added_bytes = report.resident_bytes - std::min(report.resident_bytes, shared),
         .offset = report.offset,
         .cpu_seconds = origin_seconds_ + report.cpu_seconds,
         .lifetime = request_.lifetime,
         .used = Clock::now(),
         .family = request_.family,
         .audience = {request_.text, likeness_, stops_[report.stop].piece, request_.unit}};
}

ParkingLot::ParkingLot() : tidier_(std::bind_front(&ParkingLot::tidy, this)) {}

std::uint64_t ParkingLot::sum_of(std::uint64_t Bay::*bytes) {
  const std::lock_guard lock(mutex_);
  std::uint64_t sum = 0;
  for (const auto& [address, bay] : bays_) {
    sum += bay.*bytes;
  }
  return sum;
}

std::size_t ParkingLot::count() {
  const std::lock_guard lock(mutex_);
  return std::ranges::count_if(bays_,
                               [](const auto& entry) { return entry.second.process != nullptr; });
}

void ParkingLot::shrink_to(std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  std::vector<Bays::iterator> parked;
  for (auto bay = bays_.begin(); bay != bays_.end(); ++bay) {
    if (bay->second.process) {
      parked.push_back(bay);
    }
  }
  std::ranges::sort(parked, std::greater(), [](Bays::iterator bay) { return bay->second.used; });
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < parked.size(); ++index) {
    sum += parked[index]->second.resident_bytes;
    if (sum > bytes || index >= max_bays) {
      end(parked[index]);
    }
  }
}

// The kernel takes a while to free a large process, so another thread waits for that.
ParkingLot::Bays::iterator ParkingLot::end(Bays::iterator bay) {
  bay->second.process->kill();
  dying_.push_back(std::move(bay->second.process));
  changed_.notify_all();
  return bays_.erase(bay);
}

void ParkingLot::tidy(const std::stop_token& stop) {
  constexpr std::chrono::seconds interval{5};
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    changed_.wait_for(lock, stop, interval, [&] { return !dying_.empty(); });
    for (auto entry = bays_.begin(); entry != bays_.end();) {
      const Bay& bay = entry->second;
      const bool is_unused = bay.process && Clock::now() - bay.used > bay.lifetime;
      entry = is_unused ? end(entry) : std::next(entry);
    }
    auto reaped = std::exchange(dying_, {});
    lock.unlock();
    reaped.clear();
    lock.lock();
  }
}

} // namespace nvcc_lite
