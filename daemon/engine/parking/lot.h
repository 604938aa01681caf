// The daemon's parked processes. Any thread may use it.
//
// They only ever save time. One is ended when a step needs its memory, when another is to take its
// place, when it has not been used for a while, and with the daemon. A step whose parked process is
// dead or stuck runs from the start.
#pragma once

#include "engine/parking/starts.h"
#include "engine/schedule/scheduler.h"
#include "process/parked_process.h"
#include "store/table.h"

namespace nvcc_lite {

class ParkingLot : public SpareMemory {
public:
  struct Request {
    Digest family;
    SeamedText text;
    Digest unit;
    Digest other_inputs;               // Of the step, besides its text.
    std::uint64_t room_for_copies = 0; // How many the memory limit allows.
    bool may_guess = false;            // Whether a copy is cheap, and would displace no other.
    bool always = false;               // As in Resumable.
    std::chrono::seconds lifetime{};   // Of a copy that is not used.
  };

  // Holds one parked process.
  struct Bay {
    std::shared_ptr<const ParkedProcess> process{}; // Null while it is only promised.
    std::uint64_t resident_bytes = 0;
    std::uint64_t added_bytes = 0; // Of those, what it cannot share with the copy before it.
    std::size_t offset = 0;        // How much of the text it has read.
    double cpu_seconds = 0;        // What that took.
    std::chrono::seconds lifetime{};
    std::chrono::steady_clock::time_point used{};
    Digest family{};
    Audience audience{};
  };

  // What one run is to do. Other runs wait for its stops for as long as it lasts.
  class Ticket {
  public:
    // Waits if a copy is about to be parked further into the text. Throws Cancelled.
    Ticket(ParkingLot& lot, Request request, const Table<Landmarks>& landmarks,
           const std::stop_token& stop);
    Ticket(const Ticket&) = delete;
    ~Ticket();

    const Likeness& likeness() const { return likeness_; }
    const SeamedText& text() const { return request_.text; }
    park::Orders orders() const;

    // The copy to resume from, if there is one and it is still there.
    std::optional<Bay> take_origin();
    void origin_failed();
    // A copy that the run has parked.
    void add(const park::Report& report, std::unique_ptr<ParkedProcess> process);

  private:
    Digest address_of(std::size_t piece, bool has_read_others) const;
    std::optional<std::pair<Digest, std::size_t>> find_deepest() const;
    void update_audiences(const Landmarks& landmarks);
    void withdraw_promises(std::size_t count);

    ParkingLot& lot_;
    Request request_;
    Likeness likeness_;
    std::optional<Digest> origin_;
    double origin_seconds_ = 0;
    std::uint64_t shared_bytes_ = 0; // The size of its origin, or of the last copy that it parked.
    std::vector<WantedStop> stops_;
    std::size_t settled_stops_ = 0;
  };

  ParkingLot();

  std::uint64_t bytes() override { return sum_of(&Bay::resident_bytes); }
  std::uint64_t least_bytes() override { return sum_of(&Bay::added_bytes); }
  void shrink_to(std::uint64_t bytes) override;
  std::size_t count();

private:
  using Bays = std::map<Digest, Bay>;

  std::uint64_t sum_of(std::uint64_t Bay::*bytes);
  Bays::iterator end(Bays::iterator bay);
  void tidy(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  SeenStarts seen_;
  Bays bays_; // By the start that they have read, and the other inputs if they have read those.
  std::vector<std::shared_ptr<const ParkedProcess>> dying_;
  std::jthread tidier_;
};

} // namespace nvcc_lite
