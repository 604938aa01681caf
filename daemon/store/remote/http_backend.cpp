// HTTP and HTTPS: GET and PUT, and MKCOL for a WebDAV server that makes no folders by itself.
#include "common/files.h"
#include "store/remote/backend.h"

#include <curl/curl.h>

namespace nvcc_lite {
namespace {

constexpr std::size_t max_ignored_bytes = 1 << 20;

std::string first_set(const Environment& environment, const Words& names) {
  for (const std::string& name : names) {
    if (std::string value = environment.get(name); !value.empty()) {
      return value;
    }
  }
  return "";
}

bool is_success(long status) {
  return status >= 200 && status < 300;
}

RemoteFailure refusal(std::string_view method, long status) {
  const bool denied = status == 401 || status == 403;
  const std::string hint = denied              ? " (check the credentials, or add read-only)"
                           : status == 413     ? " (raise the server's limit on a request's size)"
                           : status / 100 == 3 ? " (redirects are not followed; use the final URL)"
                                               : "";
  return {denied ? RemoteFailure::Kind::broken : RemoteFailure::Kind::rejected,
          "it answered " + std::string(method) + " with HTTP " + std::to_string(status) + hint};
}

// The state of one request, for libcurl's callbacks.
struct Exchange {
  CURL* handle;
  Deadline& deadline;
  Download* entry;
  curl_off_t sent = 0;
  std::size_t ignored = 0;
  std::exception_ptr failure{};

  long status() const {
    long code = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  void receive(std::string_view bytes) {
    if (entry == nullptr || status() != 200) {
      return ignore(bytes);
    }
    curl_off_t length = 0;
    curl_easy_getinfo(handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    Download::check_size(std::max<curl_off_t>(length, 0));
    entry->append(bytes);
    deadline.moved(bytes.size());
  }

  void ignore(std::string_view bytes) {
    ignored += bytes.size();
    if (ignored > max_ignored_bytes) {
      throw std::runtime_error("its answer does not end");
    }
  }

  template <void (Exchange::*Handler)(std::string_view)>
  static std::size_t on_data(char* data, std::size_t, std::size_t size, void* self) {
    auto& exchange = *static_cast<Exchange*>(self);
    try {
      (exchange.*Handler)({data, size});
      return size;
    } catch (const std::exception&) {
      exchange.failure = std::current_exception();
      return 0;
    }
  }

  static int on_progress(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t sent) {
    auto& exchange = *static_cast<Exchange*>(self);
    if (sent > exchange.sent) {
      exchange.deadline.moved(sent - std::exchange(exchange.sent, sent));
    }
    return 0;
  }
};

class HttpConnection : public RemoteConnection {
public:
  explicit HttpConnection(const Endpoint& endpoint)
      : url_(endpoint.url), layout_(endpoint.spec.layout) {
    if (!easy_ || !multi_) {
      throw std::runtime_error("libcurl cannot start");
    }
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_USERAGENT, "nvcc-lite/" NVCC_LITE_VERSION);
    set(CURLOPT_FORBID_REUSE, endpoint.spec.keep_alive ? 0L : 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_BUFFERSIZE, 128L << 10);
    set(CURLOPT_WRITEFUNCTION, &Exchange::on_data<&Exchange::receive>);
    set(CURLOPT_HEADERFUNCTION, &Exchange::on_data<&Exchange::ignore>);
    set(CURLOPT_XFERINFOFUNCTION, &Exchange::on_progress);
    set(CURLOPT_NOPROGRESS, 0L);
#if LIBCURL_VERSION_NUM >= 0x075700
    set(CURLOPT_QUICK_EXIT, 1L); // Or giving up would wait for a hung name lookup.
#endif
    if (url_.password) {
      // A lone word before the "@" is the user in HTTP.
      set(CURLOPT_USERNAME, url_.user.value_or(*url_.password).c_str());
      set(CURLOPT_PASSWORD, url_.user ? url_.password->c_str() : "");
    }
    set_headers(endpoint.spec.headers);
    set_network(endpoint.environment);
  }

  bool get(const Digest& key, Download& entry, Deadline& deadline) override {
    const long status = request("GET", path_of(key), nullptr, &entry, deadline);
    if (status != 200 && status != 404) {
      throw refusal("GET", status);
    }
    return status == 200;
  }

  void put(const Digest& key, std::string entry, Deadline& deadline) override {
    const std::string path = path_of(key);
    long status = request("PUT", path, &entry, nullptr, deadline);
    // For a missing folder WebDAV prescribes 409, nginx says 500, and others say 403 or 404.
    if (status == 409 || status == 500 || status == 403 || status == 404) {
      make_parent(path, deadline);
      status = request("PUT", path, &entry, nullptr, deadline);
    }
    if (!is_success(status)) {
      throw refusal("PUT", status);
    }
  }

private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  void set_headers(Words lines) {
    if (std::ranges::none_of(
            lines, [](const auto& line) { return to_lower(line).starts_with("content-type:"); })) {
      lines.emplace_back("Content-Type: application/octet-stream");
    }
    lines.emplace_back("Expect:"); // Saves a round trip on each upload.
    for (const std::string& line : lines) {
      headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  // From the compile's environment: libcurl would read that of whoever started the daemon.
  void set_network(const Environment& environment) {
    const Words proxies = url_.scheme == "https"
                              ? Words{"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"}
                              : Words{"http_proxy", "all_proxy", "ALL_PROXY"};
    set(CURLOPT_PROXY, first_set(environment, proxies).c_str());
    set(CURLOPT_NOPROXY, first_set(environment, {"no_proxy", "NO_PROXY"}).c_str());
    // The tarball's libcurl knows only where the system that built it keeps its certificates.
    constexpr const char* red_hat_bundle = "/etc/pki/tls/certs/ca-bundle.crt";
    if (const std::string bundle = first_set(environment, {"CURL_CA_BUNDLE", "SSL_CERT_FILE"});
        !bundle.empty()) {
      set(CURLOPT_CAINFO, bundle.c_str());
    } else if (is_regular_file(red_hat_bundle)) {
      set(CURLOPT_CAINFO, red_hat_bundle);
    }
  }

  std::string path_of(const Digest& key) const {
    return url_.path + (url_.path.ends_with('/') ? "" : "/") + shared_path(key, layout_);
  }

  // Another client may make the folder first, so only the next PUT tells whether this worked.
  void make_parent(const std::string& path, Deadline& deadline) {
    const std::string parent = path.substr(0, path.rfind('/', path.size() - 2) + 1);
    if (parent.size() > 1 && request("MKCOL", parent, nullptr, nullptr, deadline) == 409) {
      make_parent(parent, deadline);
      request("MKCOL", parent, nullptr, nullptr, deadline);
    }
  }

  long request(const char* method, const std::string& path, const std::string* body,
               Download* entry, Deadline& deadline) {
    const std::string address = url_.scheme + "://" + url_.host + (url_.port.empty() ? "" : ":") +
                                url_.port + path + (url_.query.empty() ? "" : "?") + url_.query;
    Exchange exchange{easy_.get(), deadline, entry};
    set(CURLOPT_URL, address.c_str());
    set(CURLOPT_CUSTOMREQUEST, method);
    if (body != nullptr) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body->size()));
      set(CURLOPT_POSTFIELDS, body->data());
    } else {
      set(CURLOPT_HTTPGET, 1L);
    }
    for (const CURLoption option : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_XFERINFODATA}) {
      set(option, &exchange);
    }
    const CURLcode result = perform(deadline);
    if (exchange.failure) {
      std::rethrow_exception(exchange.failure);
    }
    // A server may refuse an upload and hang up before it has all been sent.
    if (result != CURLE_OK && (body == nullptr || exchange.status() < 400)) {
      // libcurl's longer message can quote the URL.
      throw std::runtime_error(curl_easy_strerror(result));
    }
    return exchange.status();
  }

  // Through the multi interface, since the easy one looks at the clock only once a second.
  CURLcode perform(const Deadline& deadline) {
    curl_multi_add_handle(multi_.get(), easy_.get());
    int count = 0;
    try {
      while (curl_multi_perform(multi_.get(), &count) == CURLM_OK && count > 0) {
        curl_multi_poll(multi_.get(), nullptr, 0, deadline.milliseconds_left(), nullptr);
      }
    } catch (const RemoteFailure&) {
      // Removing the handle still calls back, so it cannot wait until the exchange is gone.
      curl_multi_remove_handle(multi_.get(), easy_.get());
      throw;
    }
    const CURLMsg* message = curl_multi_info_read(multi_.get(), &count);
    const CURLcode result = message != nullptr ? message->data.result : CURLE_FAILED_INIT;
    curl_multi_remove_handle(multi_.get(), easy_.get());
    return result;
  }

  const RemoteUrl& url_;
  RemoteLayout layout_;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{curl_multi_init(), curl_multi_cleanup};
  std::unique_ptr<CURL, void (*)(CURL*)> easy_{curl_easy_init(), curl_easy_cleanup};
};

} // namespace

Dialer http_dialer(const Endpoint& endpoint) {
  // Once, and before any thread makes a handle.
  [[maybe_unused]] static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  return [&endpoint](Deadline&) { return std::make_unique<HttpConnection>(endpoint); };
}

} // namespace nvcc_lite
