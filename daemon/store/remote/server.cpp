#include "store/remote/server.h"

#include <spdlog/spdlog.h>

namespace nvcc_lite {
namespace {

constexpr std::size_t max_idle_connections = 64;

Dialer dialer_for(const Endpoint& endpoint) {
  switch (endpoint.spec.kind) {
  case RemoteKind::file:
    return file_dialer(endpoint);
  case RemoteKind::http:
    return http_dialer(endpoint);
  case RemoteKind::redis:
    return redis_dialer(endpoint);
  default:
    return helper_dialer(endpoint);
  }
}

RemoteFailure::Kind kind_of(const std::exception& error) {
  const auto* failure = dynamic_cast<const RemoteFailure*>(&error);
  return failure != nullptr ? failure->kind : RemoteFailure::Kind::broken;
}

} // namespace

RemoteServer::RemoteServer(Endpoint endpoint, PendingCounters& counters)
    : endpoint_(std::move(endpoint)), name_(redact_url(endpoint_.url.text)), counters_(counters),
      dial_(dialer_for(endpoint_)) {}

RemoteServer::Lookup RemoteServer::get(const Digest& key) {
  Lookup lookup;
  lookup.answered = attempt(Direction::read, [&] { lookup.entry = fetch(key); });
  return lookup;
}

bool RemoteServer::takes_uploads() {
  const std::lock_guard lock(mutex_);
  const auto now = Deadline::Clock::now();
  return !endpoint_.spec.read_only && !reads_.is_paused(now) && !writes_.is_paused(now);
}

void RemoteServer::put(const Digest& key, const std::shared_ptr<const Spool::Parcel>& parcel) {
  uploads_.add(key, parcel->size(), [this, key, parcel] {
    const auto upload = [&](RemoteConnection& connection, Deadline& deadline) {
      connection.put(key, parcel->read(), deadline);
    };
    if (takes_uploads() && attempt(Direction::write, [&] { send(Direction::write, upload); })) {
      counters_.add(Event::remote_write);
    }
  });
}

void RemoteServer::report_lost_upload(const std::exception& error) {
  counters_.add(Event::remote_error);
  spdlog::warn("an entry is not uploaded to {}: {}", name_, error.what());
}

void RemoteServer::probe() {
  fetch(Digest::of("nvcc-lite doctor"));
}

std::optional<std::string> RemoteServer::fetch(const Digest& key) {
  std::optional<std::string> entry;
  send(Direction::read, [&](RemoteConnection& connection, Deadline& deadline) {
    Download download(key);
    if (connection.get(key, download, deadline)) {
      entry = download.finish();
    }
  });
  return entry;
}

void RemoteServer::send(Direction direction, const Request& request) {
  Deadline deadline(endpoint_.spec, direction);
  std::unique_ptr<RemoteConnection> connection;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    connection = std::move(idle_.back());
    idle_.pop_back();
  }
  if (connection) {
    try {
      request(*connection, deadline);
    } catch (const RemoteFailure&) {
      throw;
    } catch (const std::exception&) {
      connection.reset(); // Servers close idle connections, so this is no failure yet.
    }
  }
  if (!connection) {
    connection = dial_(deadline);
    request(*connection, deadline);
  }
  if (const std::lock_guard lock(mutex_); idle_.size() < max_idle_connections) {
    idle_.push_back(std::move(connection));
  }
}

bool RemoteServer::attempt(Direction direction, const std::function<void()>& action) {
  const bool reading = direction == Direction::read;
  Breaker& breaker = reading ? reads_ : writes_;
  if (const std::lock_guard lock(mutex_); !breaker.admit(Deadline::Clock::now())) {
    return false;
  }
  try {
    action();
  } catch (const std::exception& error) {
    const std::lock_guard lock(mutex_);
    if (breaker.is_listening()) {
      counters_.add(Event::remote_error);
      if (kind_of(error) == RemoteFailure::Kind::timeout) {
        counters_.add(Event::remote_timeout);
      }
      spdlog::warn("cannot {} {}: {}", reading ? "read from" : "write to", name_, error.what());
      const auto pause = breaker.failed(kind_of(error), Deadline::Clock::now());
      if (pause.count() > 0) {
        idle_.clear();
        spdlog::warn("{} gets no {} for {} s", name_, reading ? "requests" : "uploads",
                     pause.count());
      }
    }
    return false;
  }
  const std::lock_guard lock(mutex_);
  breaker.succeeded();
  return true;
}

} // namespace nvcc_lite
