// HTTP and HTTPS: GET and PUT, and MKCOL for a WebDAV server that makes no folders by itself.
#include "store/remote/http_client.h"

namespace nvcc_lite {
namespace {

class HttpConnection : public RemoteConnection {
public:
  explicit HttpConnection(const Endpoint& endpoint)
      : folder_(endpoint.url.path + (endpoint.url.path.ends_with('/') ? "" : "/")),
        layout_(endpoint.spec.layout), client_(endpoint.url, endpoint.spec, endpoint.environment) {
    client_.add_header("Expect:"); // Saves a round trip on each upload.
  }

  Found get(const Digest& key, Download& entry, Deadline& deadline) override {
    const HttpAnswer answer = client_.get(folder_ + shared_path(key, layout_), entry, deadline);
    switch (answer.status) {
    case 200:
      return Found::yes;
    case 204:
    case 404:
    case 410:
      return Found::no;
    case 403:
      return Found::forbidden;
    default:
      throw answer.refusal();
    }
  }

  bool put(const Digest& key, std::string entry, Deadline& deadline) override {
    const std::string path = folder_ + shared_path(key, layout_);
    HttpAnswer answer = client_.put(path, entry, deadline);
    // For a missing folder WebDAV prescribes 409, nginx says 500, and others say 403 or 404.
    if (has(std::array{409L, 500L, 403L, 404L}, answer.status) && answer.retry_after.count() == 0) {
      make_parent(path, deadline);
      answer = client_.put(path, entry, deadline);
    }
    if (!answer.is_success()) {
      throw answer.refusal();
    }
    return true;
  }

private:
  // Another client may make the folder first, so only the next PUT tells whether this worked.
  void make_parent(const std::string& path, Deadline& deadline) {
    const std::string parent = path.substr(0, path.rfind('/', path.size() - 2) + 1);
    if (parent.size() > 1 && client_.make_folder(parent, deadline).status == 409) {
      make_parent(parent, deadline);
      client_.make_folder(parent, deadline);
    }
  }

  std::string folder_;
  RemoteLayout layout_;
  HttpClient client_;
};

} // namespace

Dialer http_dialer(const Endpoint& endpoint) {
  return [&endpoint](Deadline&) { return std::make_unique<HttpConnection>(endpoint); };
}

} // namespace nvcc_lite
