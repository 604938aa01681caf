#include "server/listener.h"

#include "common/files.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include <fcntl.h>

namespace nvcc_lite {
namespace {

namespace asio = boost::asio;
using Socket = asio::local::stream_protocol::socket;
using Clock = std::chrono::steady_clock;
using boost::system::error_code;

constexpr timeval request_timeout{30, 0};
constexpr std::chrono::milliseconds idle_check{500};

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
    const auto slot = threads_.emplace(threads_.end());
    try {
      *slot = std::jthread([this, slot, socket = std::move(socket)]() mutable {
        converse(std::move(socket));
        asio::post(context_, [this, slot] {
          threads_.erase(slot);
          last_request_ = Clock::now();
          finish_if_done();
        });
      });
    } catch (const std::system_error& error) {
      spdlog::warn("no thread for a request: {}", error.what());
      threads_.erase(slot);
    }
  }

  void converse(Socket socket) {
    const int fd = socket.native_handle();
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid()) {
      spdlog::warn("refused a connection from user {}", peer.uid);
      return;
    }
    try {
      setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &request_timeout, sizeof request_timeout);
      const Request request = receive_request(fd);
      const Caller caller{{}, peer.pid};
      socket.async_wait(Socket::wait_read, [stop = caller.stop](const error_code& error) {
        if (!error) {
          stop.request_stop();
        }
      });
      socket.native_non_blocking(false);
      if (request.command == Command::compile || request.command == Command::doctor) {
        idle_timeout_ = request.settings.idle_timeout;
      }
      send_reply(fd, service_.answer(request, caller));
      if (request.command == Command::stop) {
        socket.release(); // Stays open, so that the caller sees when this process has gone.
        asio::post(context_, [this] { close(); });
      }
    } catch (const Cancelled&) {
      return;
    } catch (const std::exception& error) {
      spdlog::warn("dropped a connection: {}", error.what());
    }
  }

  void check_idle() {
    timer_.expires_after(idle_check);
    timer_.async_wait([this](const error_code&) {
      if (threads_.empty() && !service_.has_idle_work() &&
          Clock::now() - last_request_ >= std::chrono::seconds(idle_timeout_)) {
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
  std::atomic<unsigned> idle_timeout_ = Settings().idle_timeout;
  Clock::time_point last_request_ = Clock::now();
  std::list<std::jthread> threads_;
};

} // namespace

void serve(Service& service, const std::string& socket_path, const std::string& lock_path) {
  fcntl(listener_fd, F_SETFD, FD_CLOEXEC);
  Listener(service, socket_path, lock_path).run();
}

} // namespace nvcc_lite
