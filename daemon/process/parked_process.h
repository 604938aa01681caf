// A tool that waits part of the way through a text, and the runs that park it or resume from it.
#pragma once

#include "process/launcher.h"
#include "process/park_protocol.h"

#include <functional>
#include <memory>
#include <optional>
#include <thread>

namespace nvcc_lite {

class ParkedProcess {
public:
  ParkedProcess(pid_t pid, UniqueFd socket) : pid_(pid), socket_(std::move(socket)) {}
  ParkedProcess(const ParkedProcess&) = delete;
  ~ParkedProcess(); // Kills it, and waits until it has gone.

  // Runs that have resumed from it go on.
  void kill() const;
  // Asks for a run. False if it has ended, or has stopped listening.
  bool ask(const park::Orders& orders, std::span<const int> descriptors) const;

private:
  pid_t pid_;
  UniqueFd socket_;
};

// One run of a parkable tool. It has to last until the run's process has ended.
class ParkableRun {
public:
  // Is called on another thread for each copy that the run parks.
  using Receiver = std::function<void(const park::Report&, std::unique_ptr<ParkedProcess>)>;

  ParkableRun(const park::Orders& orders, Receiver receive)
      : orders_(orders), receive_(std::move(receive)) {}
  ParkableRun(const ParkableRun&) = delete;
  ~ParkableRun();

  // Preloads the library. `text` is the name of the input in the step's folder.
  static void prepare(Launch& what, std::string_view text);

  // Call one of these, and the first if the second gives nothing. The caller reaps the process.
  pid_t start(const Launch& what, Channels channels);
  std::optional<pid_t> resume(const ParkedProcess& parked, const Launch& what,
                              const Channels& channels);

private:
  UniqueFd connect();
  void listen();

  park::Orders orders_;
  Receiver receive_;
  UniqueFd socket_;
  std::jthread listener_;
};

} // namespace nvcc_lite
