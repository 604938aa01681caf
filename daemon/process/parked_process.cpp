#include "process/parked_process.h"

#include "common/util/files.h"
#include "process/embedded_library.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>

#include <csignal>

NVCC_LITE_EMBED(park_library, NVCC_LITE_PARK_LIBRARY);

namespace nvcc_lite {
namespace {

static_assert(park::run_fd == control_fd);

// Forking two gigabytes takes a tenth of a second.
constexpr int patience_milliseconds = 3000;

} // namespace

ParkedProcess::~ParkedProcess() {
  kill_and_reap(pid_);
}

// It is reaped only by the destructor, so its id cannot have passed to another process.
void ParkedProcess::kill() const {
  ::kill(pid_, SIGKILL);
}

bool ParkedProcess::ask(const park::Orders& orders, std::span<const int> descriptors) const {
  return park::send(socket_.get(), orders, descriptors);
}

ParkableRun::~ParkableRun() {
  // The reports that have come are still read, and then the listener finds the socket closed.
  shutdown(socket_.get(), SHUT_RD);
}

void ParkableRun::prepare(Launch& what, std::string_view text) {
  static const EmbeddedLibrary library({park_library_begin, park_library_end});
  Environment& environment = what.environment;
  const std::string others = environment.get("LD_PRELOAD");
  environment.set("LD_PRELOAD", library.path() + (others.empty() ? "" : ":") + others);
  environment.set(park::text_variable, in_step_folder(text));
  environment.set("TMPDIR", step_folder);
}

// Returns the run's end.
UniqueFd ParkableRun::connect() {
  auto [ours, theirs] = packet_sockets();
  socket_ = std::move(ours);
  return std::move(theirs);
}

void ParkableRun::listen() {
  if (orders_.stop_count == 0) {
    return;
  }
  listener_ = std::jthread([this] {
    park::Report report;
    std::array<int, 1> socket{};
    // A run that ends with its orders unread resets the connection, ahead of its last reports.
    while (park::receive(socket_.get(), report, socket) || std::exchange(errno, 0) == ECONNRESET) {
      if (socket[0] != -1) {
        receive_(report, std::make_unique<ParkedProcess>(report.pid, UniqueFd(socket[0])));
      }
    }
  });
}

pid_t ParkableRun::start(const Launch& what, Channels channels) {
  const UniqueFd theirs = connect();
  if (!park::send(socket_.get(), orders_)) {
    throw_errno("the orders for a parkable tool");
  }
  channels.control = theirs.get();
  const pid_t pid = launch(what, channels);
  listen();
  return pid;
}

std::optional<pid_t> ParkableRun::resume(const ParkedProcess& parked, const Launch& what,
                                         const Channels& channels) {
  {
    const UniqueFd folder = open_file(what.own_folder, O_PATH);
    const UniqueFd theirs = connect();
    if (!parked.ask(orders_, std::array{channels.out, channels.err, folder.get(), theirs.get()})) {
      return std::nullopt;
    }
  }
  pollfd answer{socket_.get(), POLLIN, 0};
  if (poll(&answer, 1, patience_milliseconds) <= 0) {
    // Once it is dead, either a run has been forked and will report, or the socket closes.
    parked.kill();
  }
  park::Report report;
  if (!park::receive(socket_.get(), report)) {
    return std::nullopt;
  }
  // This thread has the caller's cores, and the parked process those of the call that made it.
  if (cpu_set_t cores; sched_getaffinity(0, sizeof cores, &cores) == 0) {
    sched_setaffinity(report.pid, sizeof cores, &cores);
  }
  listen();
  return report.pid;
}

} // namespace nvcc_lite
