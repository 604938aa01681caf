// S3 and the servers that imitate it. libcurl signs the requests.
#include "store/remote/http_client.h"
#include "store/remote/s3/key_ring.h"

#include <array>
#include <functional>
#include <memory>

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

bool refuses_keys(const HttpAnswer& answer) {
  return contains_any(answer.body, {"<Code>ExpiredToken<", "<Code>InvalidAccessKeyId<",
                                    "<Code>InvalidToken", "<Code>SignatureDoesNotMatch<"});
}

class S3Connection : public RemoteConnection {
public:
  S3Connection(const Endpoint& endpoint, KeyRing& ring)
      : spec_(endpoint.spec), settings_(endpoint), folder_(settings_.bucket_folder()), ring_(ring) {
  }

  Found get(const Digest& key, Download& entry, Deadline& deadline) override {
    const HttpAnswer answer =
        send(deadline, [&] { return client_->get(path_of(key), entry, deadline); });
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
    const HttpAnswer answer =
        send(deadline, [&] { return client_->put(path_of(key), entry, deadline); });
    if (!answer.is_success()) {
      throw_if_known(answer);
      throw answer.refusal();
    }
    return true;
  }

private:
  std::string path_of(const Digest& key) const {
    return folder_.path + shared_path(key, spec_.layout);
  }

  // Keys may be withdrawn early, or replaced in their file, so a refusal gets one try with new
  // ones.
  HttpAnswer send(Deadline& deadline, const std::function<HttpAnswer()>& request) {
    update_client(deadline);
    HttpAnswer answer = request();
    if (keys_ && refuses_keys(answer)) {
      ring_.discard(*keys_);
      if (update_client(deadline)) {
        answer = request();
      }
    }
    return answer;
  }

  // Returns whether the client is a new one.
  bool update_client(Deadline& deadline) {
    std::optional<AwsKeys> keys;
    if (!spec_.s3.anonymous) {
      keys = ring_.current(deadline);
    }
    if (client_ && keys == keys_) {
      return false;
    }
    keys_ = std::move(keys);
    client_.emplace(folder_, spec_, settings_.network());
    if (!spec_.s3.encryption.empty()) {
      client_->add_upload_header("x-amz-server-side-encryption: " + spec_.s3.encryption);
    }
    if (keys_) {
      client_->sign(settings_.region(), "s3", keys_->id, keys_->secret, keys_->session_token);
      client_->add_header("x-amz-content-sha256: UNSIGNED-PAYLOAD"); // An entry has a checksum.
    }
    return true;
  }

  const RemoteSpec& spec_;
  const AwsSettings settings_;
  const RemoteUrl folder_;
  KeyRing& ring_;
  std::optional<AwsKeys> keys_; // Those with which the client signs.
  std::optional<HttpClient> client_;
};

} // namespace

Dialer s3_dialer(const Endpoint& endpoint) {
  return [&endpoint, ring = std::make_shared<KeyRing>(endpoint)](Deadline&) {
    return std::make_unique<S3Connection>(endpoint, *ring);
  };
}

} // namespace nvcc_lite
