#include "engine/exec/resumable_run.h"

#include "common/util/codec.h"

namespace nvcc_lite {
namespace {

// All that a process gets at its start, and that a resumed one therefore cannot have of its own.
Digest family_of(const Invocation& call, const Step& step, const Launch& launch) {
  Environment environment = launch.environment;
  environment.unset("LD_PRELOAD"); // It names one of the daemon's descriptors.
  Surroundings surroundings = call.surroundings;
  surroundings.cores.clear();
  surroundings.shown_folder.clear();
  return Key("family")
      .add("tool", {step.tool.path, step.tool.identity.hex()})
      .add("argument", launch.arguments)
      .add("variable", text_of(step.variables))
      .add("variable", environment.entries)
      .add("folder", step.in_callers_folder ? launch.working_folder : "")
      .add("surroundings", encode(surroundings))
      .digest();
}

ParkingLot::Request request_for(const ResumableRun::Means& means, const Invocation& call,
                                const Step& step, Launch& launch, const Demand& demand) {
  const Resumable& resumable = step.resumable.value();
  ParkableRun::prepare(launch, resumable.input);
  Key others("other inputs");
  for (const auto& [name, input] : step.inputs) {
    if (name != resumable.input && input.contents) {
      others.add(name, input.digest);
    }
  }
  const Digest family = family_of(call, step, launch);
  const MappedFile text(launch.own_folder + '/' + resumable.input);
  const std::uint64_t room = means.scheduler.room_for_copies(demand.memory);
  return {.family = family,
          .text = SeamedText::of(family, text.text(), resumable.find_seams(text.text())),
          .unit = Digest::of(demand.source),
          .other_inputs = others.digest(),
          .room_for_copies = room,
          .may_guess =
              means.has_huge_pages && means.lot.bytes() + demand.memory <= room * demand.memory,
          .always = resumable.always,
          .lifetime = std::chrono::seconds(call.settings.idle_timeout)};
}

park::Orders orders_for(const ParkingLot::Ticket& ticket, const Invocation& call,
                        const Step& step) {
  park::Orders orders = ticket.orders();
  orders.has_terminal = call.surroundings.terminal;
  orders.works_in_own_folder = !step.in_callers_folder;
  return orders;
}

} // namespace

ResumableRun::ResumableRun(Means means, const Invocation& call, const Step& step, Launch& launch,
                           const Demand& demand, const std::stop_token& stop)
    : has_real_names_(step.resumable.value().has_real_names),
      ticket_(means.lot, request_for(means, call, step, launch, demand),
              Table<Landmarks>(means.cache, "landmarks", Reach::local), stop),
      run_(orders_for(ticket_, call, step),
           [this, &scheduler = means.scheduler](const park::Report& report,
                                                std::unique_ptr<ParkedProcess> copy) {
             ticket_.add(report, std::move(copy));
             scheduler.trim_spare_memory();
           }) {}

pid_t ResumableRun::start(const Launch& what, const Channels& channels) {
  origin_ = ticket_.take_origin();
  if (origin_) {
    // Letting go of it allows the lot to reap it while this run goes on.
    const auto parked = std::exchange(origin_->process, nullptr);
    if (const std::optional<pid_t> pid = run_.resume(*parked, what, channels)) {
      return *pid;
    }
    ticket_.origin_failed();
    origin_.reset();
  }
  return run_.start(what, channels);
}

double ResumableRun::resumed_share() const {
  return origin_ ? static_cast<double>(origin_->offset) / static_cast<double>(ticket_.text().size)
                 : 0;
}

std::optional<EarlyEnd> ResumableRun::early_end(const Cost& cost) const {
  const Likeness& likeness = ticket_.likeness();
  const SeamedText& text = ticket_.text();
  const std::size_t unread = text.size - (origin_ ? origin_->offset : 0);
  if (!likeness.as_other || likeness.bytes_shared_later < text.size / 10 ||
      likeness.bytes_shared_later > unread) {
    return std::nullopt;
  }
  // About two thirds of a front end's time goes into reading. The rest is put off to the end.
  const double share =
      static_cast<double>(likeness.bytes_shared_later) / static_cast<double>(text.size);
  return EarlyEnd{has_real_names_ ? text.pieces[*likeness.as_other].next_file : "",
                  share * cost.full_seconds() * 2 / 3};
}

} // namespace nvcc_lite
