// S3 and the servers that imitate it. libcurl signs the requests.
#include "store/remote/http_client.h"
#include "store/remote/s3_access.h"

namespace nvcc_lite {
namespace {

struct KnownError {
  std::string_view code;
  std::string_view remedy;
};

// Only a code that is listed here is repeated, since the rest of an answer quotes keys and tokens.
constexpr auto known_errors = std::to_array<KnownError>({
    {"AuthorizationHeaderMalformed", "check @region"},
    {"ExpiredToken", "renew the session token"},
    {"InvalidAccessKeyId", "check the key's id"},
    {"InvalidBucketName", "check the bucket's name"},
    {"InvalidToken", "check the session token"},
    {"InvalidTokenId", "check the session token"},
    {"NoSuchBucket", "check the bucket's name"},
    {"PermanentRedirect", "check @region"},
    {"RequestTimeTooSkewed", "set this machine's clock"},
    {"SignatureDoesNotMatch", "check the secret key"},
});

void throw_if_known(const HttpAnswer& answer) {
  for (const auto& [code, remedy] : known_errors) {
    if (contains(answer.body, std::string("<Code>").append(code).append("</Code>"))) {
      throw RemoteFailure(RemoteFailure::Kind::broken,
                          std::string("it answered ").append(code).append(" (").append(remedy) +
                              ')');
    }
  }
}

class S3Connection : public RemoteConnection {
public:
  S3Connection(const Endpoint& endpoint, const S3Access& access)
      : folder_(access.folder.path), layout_(endpoint.spec.layout),
        client_(access.folder, endpoint) {
    if (const std::string& method = endpoint.spec.s3.encryption; !method.empty()) {
      client_.add_upload_header("x-amz-server-side-encryption: " + method);
    }
    if (const std::optional<S3Keys>& keys = access.keys) {
      client_.sign_for_s3(access.region, keys->id, keys->secret);
      if (!keys->session_token.empty()) {
        client_.add_header("x-amz-security-token: " + keys->session_token);
      }
    }
  }

  Found get(const Digest& key, Download& entry, Deadline& deadline) override {
    const HttpAnswer answer = client_.get(folder_ + shared_path(key, layout_), entry, deadline);
    if (answer.status == 200) {
      return Found::yes;
    }
    throw_if_known(answer);
    if (answer.status != 403 && answer.status != 404) {
      throw answer.refusal();
    }
    return answer.status == 403 ? Found::forbidden : Found::no;
  }

  bool put(const Digest& key, std::string entry, Deadline& deadline) override {
    const HttpAnswer answer = client_.put(folder_ + shared_path(key, layout_), entry, deadline);
    if (!answer.is_success()) {
      throw_if_known(answer);
      throw answer.refusal();
    }
    return true;
  }

private:
  std::string folder_;
  RemoteLayout layout_;
  HttpClient client_;
};

} // namespace

// The files are read for each connection, so renewed keys are taken up after the old ones fail.
Dialer s3_dialer(const Endpoint& endpoint) {
  return [&endpoint](Deadline&) {
    return std::make_unique<S3Connection>(endpoint, find_s3_access(endpoint));
  };
}

} // namespace nvcc_lite
