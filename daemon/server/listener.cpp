#include "server/listener.h"

#include "common/util/codec.h"
#include "common/util/files.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include <fcntl.h>
#include <poll.h>

#include <set>

namespace nvcc_lite {
namespace {

namespace asio = boost::asio;
using Socket = asio::local::stream_protocol::socket;
using Clock = std::chrono::steady_clock;
using boost::system::error_code;

constexpr timeval request_timeout{30, 0};
constexpr std::chrono::milliseconds idle_check{500};

// A daemon whose starter was killed, or is of another version, has no one to wait for.
constexpr unsigned unused_timeout_seconds = 2;

// Only the listener's thread touches `socket`; the request's thread has its descriptor.
struct Connection {
  explicit Connection(Socket accepted) : socket(std::move(accepted)) {}

  // Sends a `wait` reply with the tokens of make's that are `held`, or with the same as last time.
  // False if the shim has stopped waiting, and has returned the tokens itself.
  bool report(const std::optional<std::string>& held) {
    const std::lock_guard lock(mutex);
    tokens = held.value_or(tokens);
    char byte = 0;
    if (answering && recv(fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT) == 1) {
      return false;
    }
    if (answering) {
      send_wait(fd, tokens);
    }
    return true;
  }

  void set_answering(bool now) {
    const std::lock_guard lock(mutex);
    answering = now;
  }

  Socket socket;
  int fd = socket.native_handle();
  std::stop_source gone;
  std::mutex mutex;
  bool answering = false; // Between the request and the last reply.
  std::string tokens;
};

// The reply carries this daemon's version, so a shim of another one can name the cause.
std::optional<Request> receive_or_refuse(int fd) {
  try {
    return receive_request(fd);
  } catch (const FormatError& error) {
    spdlog::warn("refused a request: {}", error.what());
    send_reply(fd, {Reply::Action::run_compiler, 1, "",
                    fmt::format("nvcc-lite: {}; compiling without the cache\n", error.what())});
    return std::nullopt;
  }
}

class Listener {
public:
  Listener(Service& service, std::string socket_path, std::string lock_path)
      : service_(service), socket_path_(std::move(socket_path)), lock_path_(std::move(lock_path)),
        own_socket_(FileStat::of(socket_path_)) {}

  void run() {
    signals_.async_wait([this](const error_code& error, int) {
      if (!error) {
        close();
      }
    });
    accept();
    check_idle();
    context_.run();
  }

private:
  void accept() {
    acceptor_.async_accept([this](const error_code& error, Socket socket) {
      if (!error) {
        start_thread(std::move(socket));
      } else if (acceptor_.is_open()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10)); // Out of descriptors.
      }
      if (acceptor_.is_open()) {
        accept();
      }
    });
  }

  void start_thread(Socket socket) {
    const auto connection = std::make_shared<Connection>(std::move(socket));
    const int fd = connection->socket.native_handle();
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid()) {
      spdlog::warn("refused a connection from user {}", peer.uid);
      return;
    }
    watch(connection);
    connections_.insert(connection);
    const auto slot = threads_.emplace(threads_.end());
    try {
      *slot = std::jthread([this, slot, connection, pid = peer.pid] {
        const bool stop = converse(*connection, pid);
        asio::post(context_, [this, slot, stop, connection] {
          threads_.erase(slot);
          end(connection, stop);
        });
      });
    } catch (const std::system_error& error) {
      spdlog::warn("no thread for a request: {}", error.what());
      threads_.erase(slot);
      end(connection, false);
    }
  }

  // Stops the request once the shim has closed the connection. Asio may wake a wait for an event
  // that is already past, so the socket itself is asked.
  static void watch(const std::shared_ptr<Connection>& connection) {
    connection->socket.async_wait(Socket::wait_error, [connection](const error_code& error) {
      if (error || !connection->socket.is_open()) {
        return;
      }
      if (pollfd state{connection->socket.native_handle(), 0, 0}; poll(&state, 1, 0) > 0) {
        connection->gone.request_stop();
      } else {
        watch(connection);
      }
    });
    // The first wait makes the descriptor non-blocking, and the request's thread reads it plainly.
    fcntl(connection->socket.native_handle(), F_SETFL, 0);
  }

  void end(const std::shared_ptr<Connection>& connection, bool stop) {
    Socket& socket = connection->socket;
    connections_.erase(connection);
    last_request_ = Clock::now();
    if (stop) {
      socket.release(); // Stays open, so that the caller sees when this process has gone.
      close();
    } else {
      socket.close();
      finish_if_done();
    }
  }

  // Runs on the request's thread. Returns whether the daemon was asked to stop.
  bool converse(Connection& connection, pid_t shim) {
    const int fd = connection.fd;
    try {
      setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &request_timeout, sizeof request_timeout);
      std::optional<Request> request = receive_or_refuse(fd);
      if (!request) {
        return false;
      }
      // A command such as `status` may have other settings than the build, and leaves its time-out.
      if (!served_.exchange(true) || request->command == Command::compile ||
          request->command == Command::doctor) {
        idle_timeout_ = request->call.settings.idle_timeout;
      }
      const bool stops = request->command == Command::stop;
      connection.set_answering(true);
      Reply reply =
          service_.answer(std::move(*request), {connection.gone.get_token(), shim,
                                                std::bind_front(&Connection::report, &connection)});
      connection.set_answering(false);
      send_reply(fd, std::move(reply));
      return stops;
    } catch (const Cancelled&) {
      return false;
    } catch (const std::exception& error) {
      spdlog::warn("dropped a connection: {}", error.what());
      return false;
    }
  }

  void check_idle() {
    timer_.expires_after(idle_check);
    timer_.async_wait([this](const error_code&) {
      for (const auto& connection : connections_) {
        connection->report(std::nullopt);
      }
      if (threads_.empty() && Clock::now() - last_request_ >= std::chrono::seconds(idle_timeout_)) {
        close();
      }
      check_idle();
    });
  }

  void close() {
    try {
      const UniqueFd lock = lock_file(lock_path_);
      if (FileStat::of(socket_path_) == own_socket_) {
        unlink(socket_path_.c_str());
      }
    } catch (const std::system_error&) {
      spdlog::debug("the socket's folder is gone");
    }
    acceptor_.close();
    finish_if_done();
  }

  void finish_if_done() {
    if (!acceptor_.is_open() && threads_.empty()) {
      context_.stop();
    }
  }

  Service& service_;
  std::string socket_path_;
  std::string lock_path_;
  FileStat own_socket_;
  asio::io_context context_;
  asio::local::stream_protocol::acceptor acceptor_{context_, {}, listener_fd};
  asio::signal_set signals_{context_, SIGTERM, SIGINT};
  asio::steady_timer timer_{context_};
  std::atomic<unsigned> idle_timeout_ = unused_timeout_seconds;
  std::atomic<bool> served_ = false;
  Clock::time_point last_request_ = Clock::now();
  std::set<std::shared_ptr<Connection>> connections_;
  std::list<std::jthread> threads_;
};

} // namespace

void serve(Service& service, const std::string& socket_path, const std::string& lock_path) {
  fcntl(listener_fd, F_SETFD, FD_CLOEXEC);
  Listener(service, socket_path, lock_path).run();
}

} // namespace nvcc_lite
