#include "tests/remote/servers.h"

#include "common/util/files.h"

#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

namespace nvcc_lite::testing {
namespace {

constexpr std::string_view nginx_config = R"(
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log access.log;
  client_body_temp_path spill;
  fastcgi_temp_path spill;
  proxy_temp_path spill;
  scgi_temp_path spill;
  uwsgi_temp_path spill;
  server {
    listen PLAIN_ADDRESS;
    listen TLS_ADDRESS ssl;
    ssl_certificate certificate.pem;
    ssl_certificate_key key.pem;
    root www;
    dav_methods PUT MKCOL;
    create_full_put_path on;
    client_max_body_size 256m;
    location /dav/ { create_full_put_path off; }
    location /token/ { if ($http_authorization != "Bearer PASSWORD") { return 401; } }
    location /login/ { auth_basic cache; auth_basic_user_file users; }
    location /header/ { if ($http_x_team != "a b") { return 403; } }
    location /frozen/ { limit_except GET { deny all; } }
    location /unlisted/ { error_page 404 =403 /unlisted; }
    location = /unlisted { return 403; }
    location /small/ { client_max_body_size 1k; }
    location /moved/ { return 302 /elsewhere; }
  }
}
)";

} // namespace

// With SO_REUSEADDR a server can bind the same port, while the kernel gives it to no one else.
Port::Port() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int on = 1;
  setsockopt(fd(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(fd(), generic, size) != 0 || getsockname(fd(), generic, &size) != 0) {
    throw_errno("cannot reserve a port");
  }
  number_ = std::to_string(ntohs(address.sin_port));
}

// Not left to the sandbox, which knows processes by an environment that these servers overwrite.
void Program::start(const Sandbox& box, const std::string& command, const std::string& ready) {
  const Words words{"bash", "-c",
                    "cd " + testing::quoted(box.work()) + " && PATH=$PATH:/usr/sbin exec " +
                        command + " >>servers.log 2>&1"};
  const std::vector<char*> arguments = to_exec_array(words);
  pid_ = fork();
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execv("/bin/bash", arguments.data());
    _exit(127);
  }
  if (pid_ < 0) {
    throw_errno(command);
  }
  const bool started = eventually([&] {
    if (waitpid(pid_, nullptr, WNOHANG) == pid_) {
      pid_ = 0;
    }
    return pid_ == 0 || box.run(ready).status == 0;
  });
  if (!started || pid_ == 0) {
    throw std::runtime_error(command + " did not start: " + box.read("servers.log"));
  }
}

void Program::stop() {
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    waitpid(std::exchange(pid_, 0), nullptr, 0);
  }
}

void Program::freeze() const {
  kill(pid_, SIGSTOP);
  waitpid(pid_, nullptr, WUNTRACED);
}

void Program::thaw() const {
  kill(pid_, SIGCONT);
}

void Redis::start() {
  program.start(box_,
                "redis-server --bind 127.0.0.1 --unixsocket redis.sock --save '' --port " +
                    port.number() + " --requirepass " + secret,
                client() + "ping");
}

std::string Redis::ask(const std::string& command) const {
  return std::string(trim(box_.must(client() + command).out));
}

std::string Redis::client() const {
  return "REDISCLI_AUTH=" + secret + " redis-cli -h 127.0.0.1 -p " + port.number() + ' ';
}

Nginx::Nginx(const Sandbox& box) {
  std::string config = replace_all(nginx_config, "PASSWORD", secret);
  config = replace_all(config, "PLAIN_ADDRESS", port.address());
  box.write("nginx.conf", replace_all(config, "TLS_ADDRESS", tls_port.address()));
  box.write("users", "ci:{PLAIN}" + secret + '\n');
  box.must("mkdir -p www && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
           "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem "
           "-out certificate.pem");
  // nginx writes its pid once it listens.
  program.start(box, "nginx -e stderr -p \"$PWD\" -c nginx.conf", "test -s nginx.pid");
}

Minio::Minio(const Sandbox& box) : box_(box) {
  box.must("mkdir -p minio/bucket");
  program.start(box,
                "env MINIO_KMS_SECRET_KEY=own:$(openssl rand -base64 32) MINIO_ROOT_USER=root "
                "MINIO_ROOT_PASSWORD=" +
                    secret +
                    " MINIO_BROWSER=off MINIO_UPDATE=off MINIO_SITE_REGION=moon-1 MINIO_CI_CD=1 "
                    "minio server --quiet --certs-dir certs --address " +
                    port.address() + " minio",
                "curl --noproxy '*' -fs " + endpoint() + "/minio/health/cluster");
}

std::string Minio::ask(const std::string& service, const std::string& path,
                       const std::string& arguments) const {
  return box_
      .must("curl --noproxy '*' -sS --fail-with-body -u root:" + secret +
            " --aws-sigv4 aws:amz:moon-1:" + service + ' ' + arguments + ' ' +
            testing::quoted(endpoint() + path))
      .out;
}

FakeServer::FakeServer(Script script) {
  listen(port.fd(), SOMAXCONN);
  thread_ = std::thread([this, script = std::move(script)] {
    while (const UniqueFd client{accept4(port.fd(), nullptr, nullptr, SOCK_CLOEXEC)}) {
      std::string request(64 << 10, '\0');
      recv(client.get(), request.data(), request.size(), 0);
      script([&](std::string_view bytes) {
        return send(client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) >= 0;
      });
    }
  });
}

FakeServer::~FakeServer() {
  shutdown(port.fd(), SHUT_RDWR);
  thread_.join();
}

} // namespace nvcc_lite::testing
