#include "engine/schedule/scheduler.h"

#include "base/result.h"

namespace nvcc_lite {
namespace {

// Make gives no sign when a token comes free.
constexpr std::chrono::milliseconds token_poll{25};

// Leaves room for the page cache, the build tool and the linker.
constexpr double usable_share = 0.9;

} // namespace

Scheduler::Permit::Permit(Scheduler& scheduler, Demand demand, const std::stop_token& stop)
    : scheduler_(scheduler) {
  std::unique_lock lock(scheduler.mutex_);
  const auto shorter = std::ranges::find_if(scheduler.tickets_, [&](const Ticket& other) {
    return other.demand.chain_seconds < demand.chain_seconds;
  });
  ticket_ = scheduler.tickets_.insert(shorter, {std::move(demand)});
  for (scheduler.admit_waiting(); !ticket_->admitted; scheduler.admit_waiting()) {
    if (stop.stop_requested()) {
      scheduler.tickets_.erase(ticket_);
      scheduler.admit_waiting();
      throw Cancelled();
    }
    if (scheduler.wants_token_) {
      scheduler.changed_.wait_for(lock, stop, token_poll, [&] { return ticket_->admitted; });
    } else {
      scheduler.changed_.wait(lock, stop,
                              [&] { return ticket_->admitted || scheduler.wants_token_; });
    }
  }
}

Scheduler::Permit::~Permit() {
  const std::lock_guard lock(scheduler_.mutex_);
  const Demand& demand = ticket_->demand;
  --scheduler_.running_;
  scheduler_.reserved_ -= demand.memory;
  scheduler_.exclusive_ = false;
  if (demand.slots != nullptr) {
    demand.slots->give_back();
  }
  scheduler_.tickets_.erase(ticket_);
  if (scheduler_.tickets_.empty()) {
    scheduler_.lowest_guess_ = 0;
  }
  scheduler_.admit_waiting();
}

bool Scheduler::Permit::is_newest_of_several() const {
  const std::lock_guard lock(scheduler_.mutex_);
  return scheduler_.running_ > 1 &&
         std::ranges::none_of(scheduler_.tickets_, [&](const Ticket& other) {
           return other.admitted && other.since > ticket_->since;
         });
}

Scheduler::Booking::Booking(Scheduler& scheduler) : scheduler_(scheduler) {
  const std::lock_guard lock(scheduler.mutex_);
  has_core_ =
      std::max<std::size_t>(scheduler.tickets_.size(), scheduler.booked_) < scheduler.limits_.jobs;
  scheduler.booked_ += has_core_ ? 1 : 0;
}

Scheduler::Booking::~Booking() {
  const std::lock_guard lock(scheduler_.mutex_);
  scheduler_.booked_ -= has_core_ ? 1 : 0;
}

void Scheduler::set_limits(const Limits& limits) {
  const std::lock_guard lock(mutex_);
  if (limits.jobs != limits_.jobs || limits.memory != limits_.memory) {
    limits_ = limits;
    admit_waiting();
  }
}

void Scheduler::raise_guesses(std::uint64_t peak) {
  const std::lock_guard lock(mutex_);
  lowest_guess_ = std::max(lowest_guess_, peak);
}

std::uint64_t Scheduler::budget() {
  if (limits_.memory != 0) {
    return limits_.memory;
  }
  const auto now = std::chrono::steady_clock::now();
  // While steps run, what is free leaves out memory that is already counted as reserved.
  if ((running_ == 0 && now >= measurement_lasts_until_) || measured_ == 0) {
    measurement_lasts_until_ = now + std::chrono::milliseconds(250); // It reads a dozen files.
    auto ours = static_cast<double>(free_memory_());
    for (SpareMemory* spare : spares_) {
      ours += static_cast<double>(spare->least_bytes());
    }
    measured_ = static_cast<std::uint64_t>(ours * usable_share);
  }
  return measured_;
}

void Scheduler::admit_waiting() {
  const bool wanted_token = std::exchange(wants_token_, false);
  bool admitted = false;
  for (Ticket& ticket : tickets_) {
    Demand& demand = ticket.demand;
    if (ticket.admitted) {
      continue;
    }
    const std::uint64_t memory = std::max(demand.memory, demand.guessed ? lowest_guess_ : 0);
    const bool fits = reserved_ + memory <= budget();
    if (running_ > 0 && (running_ >= limits_.jobs || exclusive_ || demand.alone || !fits)) {
      break;
    }
    if (demand.slots != nullptr && !demand.slots->try_take()) {
      wants_token_ = true;
      continue;
    }
    demand.memory = memory;
    ticket.admitted = admitted = true;
    ticket.since = std::chrono::steady_clock::now();
    ++running_;
    reserved_ += memory;
    exclusive_ = demand.alone;
  }
  if (admitted) {
    shrink_spare_memory();
  }
  if (admitted || (wants_token_ && !wanted_token)) {
    changed_.notify_all();
  }
}

// Other programs want memory too, so it never takes more than half.
void Scheduler::shrink_spare_memory() {
  const std::uint64_t all = budget();
  std::uint64_t room = exclusive_ ? 0 : std::min(all / 2, all - std::min(all, reserved_));
  for (SpareMemory* spare : spares_) {
    spare->shrink_to(room);
    room -= std::min(room, spare->bytes());
  }
}

std::uint64_t Scheduler::room_for_copies(std::uint64_t step_bytes) {
  const std::lock_guard lock(mutex_);
  return budget() / 2 / std::max<std::uint64_t>(step_bytes, 1);
}

void Scheduler::trim_spare_memory() {
  const std::lock_guard lock(mutex_);
  shrink_spare_memory();
}

bool Scheduler::drop_spare_memory() {
  bool had_any = false;
  for (SpareMemory* spare : spares_) {
    had_any |= spare->bytes() > 0;
    spare->shrink_to(0);
  }
  return had_any;
}

unsigned Scheduler::idle_jobs() {
  const std::lock_guard lock(mutex_);
  return limits_.jobs - std::min<std::size_t>(tickets_.size(), limits_.jobs);
}

Scheduler::Status Scheduler::status() {
  const std::lock_guard lock(mutex_);
  Status status{limits_.jobs, budget(), reserved_, tickets_.size() - running_, {}};
  for (const Ticket& ticket : tickets_) {
    if (ticket.admitted) {
      const std::chrono::duration<double> age = std::chrono::steady_clock::now() - ticket.since;
      status.running.emplace_back(ticket.demand, age.count());
    }
  }
  return status;
}

} // namespace nvcc_lite
