// Admits the steps of all requests under one limit on jobs and one on memory.
//
// The waiting step with the longest chain behind it goes first. If it does not fit in memory,
// nothing overtakes it, so a large step cannot starve. A step is always admitted when nothing runs.
#pragma once

#include "engine/schedule/jobserver.h"

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <stop_token>
#include <vector>

namespace nvcc_lite {

struct Demand {
  double chain_seconds = 0; // This step, and those that wait for it.
  std::uint64_t memory = 0;
  bool guessed = false; // Whether `memory` comes from no record.
  bool alone = false;
  JobSlots* slots = nullptr;
  std::string source{}; // These three are for `status`.
  std::string step{};
  std::string arch{};
};

// Memory that is held only to save time, and is given up as soon as a step needs it.
class SpareMemory {
public:
  virtual ~SpareMemory() = default;

  // Its parts may share pages, so what it really holds lies between these two.
  virtual std::uint64_t bytes() = 0;
  virtual std::uint64_t least_bytes() = 0;
  virtual void shrink_to(std::uint64_t bytes) = 0;
};

class Scheduler {
  struct Ticket {
    Demand demand;
    bool admitted = false;
    std::chrono::steady_clock::time_point since{};
  };

public:
  struct Limits {
    unsigned jobs = 1;
    std::uint64_t memory = 0; // 0 asks `free_memory` whenever nothing runs.
  };

  struct Status {
    unsigned jobs;
    std::uint64_t budget;
    std::uint64_t reserved;
    std::size_t waiting;
    std::vector<std::pair<Demand, double>> running; // With its seconds so far.
  };

  class Permit {
  public:
    // Waits for admission. Throws Cancelled.
    Permit(Scheduler& scheduler, Demand demand, const std::stop_token& stop);
    Permit(const Permit&) = delete;
    ~Permit();

    // Whether other steps run, and all began before this one.
    bool is_newest_of_several() const;

  private:
    Scheduler& scheduler_;
    std::list<Ticket>::iterator ticket_;
  };

  // Held by a step from its choice of this machine until it ends. Without it, all the steps that
  // choose before the first has queued would count on the same idle core.
  class Booking {
  public:
    explicit Booking(Scheduler& scheduler);
    Booking(const Booking&) = delete;
    ~Booking();

    bool has_core() const { return has_core_; }

  private:
    Scheduler& scheduler_;
    bool has_core_;
  };

  // Each of the `spares` may have the room that those before it leave.
  explicit Scheduler(std::function<std::uint64_t()> free_memory,
                     std::vector<SpareMemory*> spares = {})
      : free_memory_(std::move(free_memory)), spares_(std::move(spares)) {}

  void set_limits(const Limits& limits);

  // A step was killed at `peak` bytes: until the queue is next empty, no guess is lower.
  void raise_guesses(std::uint64_t peak);

  // How many spare copies of a step of this size there is room for, beside the step.
  std::uint64_t room_for_copies(std::uint64_t step_bytes);
  // Call it when the spare memory has grown.
  void trim_spare_memory();
  // Whether there was any.
  bool drop_spare_memory();

  unsigned idle_jobs();
  Status status();

private:
  void admit_waiting();
  std::uint64_t budget();
  void shrink_spare_memory();

  std::function<std::uint64_t()> free_memory_;
  std::vector<SpareMemory*> spares_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<Ticket> tickets_; // Longest chain first.
  Limits limits_;
  std::uint64_t measured_ = 0;
  std::chrono::steady_clock::time_point measurement_lasts_until_;
  std::uint64_t lowest_guess_ = 0;
  std::uint64_t reserved_ = 0;
  unsigned running_ = 0;
  unsigned booked_ = 0;
  bool exclusive_ = false;
  bool wants_token_ = false;
};

} // namespace nvcc_lite
