// Servers on loopback that end with their object: real Redis, nginx and MinIO, and a scripted fake
// for the faults that those cannot show.
#pragma once

#include "common/util/unique_fd.h"
#include "tests/support/sandbox.h"

#include <thread>

namespace nvcc_lite::testing {

// Every credential in these tests holds this word, so that one search finds any leak.
inline const std::string secret = "Zq7xSECRETk9";

// A port that the test holds. It refuses connections until a server listens on it.
class Port {
public:
  Port();

  int fd() const { return socket_.get(); }
  const std::string& number() const { return number_; }
  std::string address() const { return "127.0.0.1:" + number_; }

private:
  UniqueFd socket_;
  std::string number_;
};

class Program {
public:
  Program() = default;
  Program(const Program&) = delete;
  ~Program() { stop(); }

  // Returns once the shell command `ready` succeeds.
  void start(const Sandbox& box, const std::string& command, const std::string& ready);
  void stop();
  void freeze() const;
  void thaw() const;

private:
  pid_t pid_ = 0;
};

// It also listens on redis.sock. The default user's password is `secret`.
class Redis {
public:
  explicit Redis(const Sandbox& box) : box_(box) { start(); }

  void start();
  std::string url() const { return "redis://" + secret + '@' + port.address(); }
  std::string ask(const std::string& command) const;
  int keys() const { return std::stoi(ask("dbsize")); }

  Port port;
  Program program;

private:
  std::string client() const;

  const Sandbox& box_;
};

// Serves the folder www over WebDAV, and over https with certificate.pem.
//
//   /dav/      makes no folder by itself      /frozen/  refuses uploads
//   /token/    wants the bearer `secret`      /small/   takes 1 KiB at most
//   /login/    wants ci and `secret`          /moved/   redirects
//   /header/   wants "X-Team: a b"            /unlisted/  forbids what it lacks
class Nginx {
public:
  explicit Nginx(const Sandbox& box);

  std::string url(const std::string& path) const { return "http://" + port.address() + path; }

  Port port;
  Port tls_port;
  Program program;
};

// It has the bucket "bucket" in the region moon-1. The key's id is root, and its secret `secret`.
class Minio {
public:
  explicit Minio(const Sandbox& box);

  std::string endpoint() const { return "http://" + port.address(); }

  // A request that is signed as root. `arguments` go to curl.
  std::string ask(const std::string& service, const std::string& path,
                  const std::string& arguments) const;

  Port port;
  Program program;

private:
  const Sandbox& box_;
};

// Runs `script` on each connection in turn, once the client has sent something, and hangs up.
class FakeServer {
public:
  // Sends bytes, and returns whether the client is still there.
  using Send = std::function<bool(std::string_view)>;
  using Script = std::function<void(const Send&)>;

  explicit FakeServer(Script script);
  ~FakeServer();

  Port port;

private:
  std::thread thread_;
};

} // namespace nvcc_lite::testing
