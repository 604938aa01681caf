// One HTTP or HTTPS connection, for the back ends that speak it.
#pragma once

#include "store/remote/backend.h"

#include <curl/curl.h>

namespace nvcc_lite {

struct HttpAnswer {
  std::string_view method;
  long status = 0;
  std::chrono::seconds retry_after{};
  std::string body{}; // Unless it is an entry. It may quote credentials.

  bool is_success() const { return status >= 200 && status < 300; }
  RemoteFailure refusal() const;
};

class HttpClient {
public:
  // Of `server`, only the scheme, host, port, login and query are used.
  HttpClient(RemoteUrl server, const RemoteSpec& spec, const Environment& environment);

  void add_header(const std::string& line);
  void add_upload_header(const std::string& line);
  // With version 4 of AWS's signatures. `session_token` may be empty.
  void sign(const std::string& region, const std::string& service, const std::string& key_id,
            const std::string& key, const std::string& session_token);

  HttpAnswer get(const std::string& path, Download& entry, Deadline& deadline);
  HttpAnswer put(const std::string& path, const std::string& body, Deadline& deadline);
  HttpAnswer make_folder(const std::string& path, Deadline& deadline);
  // For a short answer that is no entry. `body` may be null.
  HttpAnswer ask(const char* method, const std::string& path, const std::string* body,
                 Deadline& deadline);

private:
  using Headers = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  void set_network(const Environment& environment);
  HttpAnswer request(const char* method, const std::string& path, const std::string* body,
                     Download* entry, Deadline& deadline);
  CURLcode perform(const Deadline& deadline);

  RemoteUrl url_;
  Headers headers_{nullptr, curl_slist_free_all};
  Headers upload_headers_{nullptr, curl_slist_free_all}; // With all of the others.
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{nullptr, curl_multi_cleanup};
  std::unique_ptr<CURL, void (*)(CURL*)> easy_{nullptr, curl_easy_cleanup};
};

} // namespace nvcc_lite
