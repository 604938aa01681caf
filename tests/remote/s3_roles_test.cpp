// Keys from roles. MinIO is the bucket, and issues and checks the keys. Services that it does not
// have are fakes that hand on its keys. Every address is on loopback.
#include "store/remote/s3/key_sources.h"
#include "tests/remote/s3.h"

#include <sys/socket.h>

#include <mutex>

namespace nvcc_lite::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::StartsWith;

// Gives the first answer whose key the request holds, else 404.
class FakeService {
public:
  using Answers = std::vector<std::pair<std::string, std::string>>;

  explicit FakeService(Answers answers, std::string status = "200 OK")
      : answers_(std::move(answers)), status_(std::move(status)) {
    listen(port_.fd(), SOMAXCONN);
    thread_ = std::thread([this] {
      while (const UniqueFd client{accept4(port_.fd(), nullptr, nullptr, SOCK_CLOEXEC)}) {
        const std::string reply = answer(receive(client));
        send(client.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
      }
    });
  }
  FakeService(const FakeService&) = delete;
  ~FakeService() {
    shutdown(port_.fd(), SHUT_RDWR);
    thread_.join();
  }

  std::string url() const { return "http://" + port_.address(); }
  Words requests() const {
    const std::lock_guard lock(mutex_);
    return requests_;
  }

private:
  static bool is_whole(const std::string& request) {
    constexpr std::string_view name = "Content-Length: ";
    const std::size_t end = request.find("\r\n\r\n");
    const std::size_t at = request.find(name);
    return end != request.npos &&
           (at > end || request.size() >= end + 4 + std::stoul(request.substr(at + name.size())));
  }

  static std::string receive(const UniqueFd& client) {
    std::string request;
    for (char byte = 0; !is_whole(request) && recv(client.get(), &byte, 1, 0) == 1;) {
      request += byte;
    }
    return request;
  }

  std::string answer(const std::string& request) {
    const std::lock_guard lock(mutex_);
    requests_.push_back(request);
    for (const auto& [key, body] : answers_) {
      if (contains(request, key)) {
        return "HTTP/1.1 " + status_ + "\r\nConnection: close\r\n\r\n" + body;
      }
    }
    return "HTTP/1.1 404 No\r\nConnection: close\r\n\r\n";
  }

  Port port_;
  Answers answers_;
  std::string status_;
  mutable std::mutex mutex_;
  Words requests_;
  std::thread thread_;
};

class S3Roles : public S3 {
protected:
  void SetUp() override {
    S3::SetUp();
    if (!IsSkipped()) {
      session = minio->ask("sts", "/", "-d 'Action=AssumeRole&Version=2011-06-15'");
      bucket = "s3://bucket" + server;
    }
  }

  std::string as_json(const std::string& token_name,
                      const std::string& expiry = "9999-01-01T00:00:00.5+01:00") const {
    return R"({"Version": 1, "AccessKeyId": ")" + element(session, "AccessKeyId") +
           R"(", "SecretAccessKey": ")" + element(session, "SecretAccessKey") + R"(", ")" +
           token_name + R"(": ")" + element(session, "SessionToken") + R"(", "Expiration": ")" +
           expiry + R"("})";
  }

  // Each run adds a line to the file "runs".
  void use_process(const std::string& output) const {
    box.write("keys", output);
    box.write("get keys", "cd ~ && echo >>runs && cat keys");
    box.write(".aws/config", "[default]\ncredential_process = sh \"" + box.path("get keys") + '"');
  }

  std::size_t runs() const { return box.read("runs").size(); }

  std::string session;
  std::string bucket;
};

TEST_F(S3Roles, AWebIdentity) {
  const FakeService sts(
      {{"Token=a%2B" + secret, replace_all(session, "AssumeRole", "AssumeRoleWithWebIdentity")}});
  environment.set("AWS_ENDPOINT_URL_STS", sts.url());
  box.write("token", "a+" + secret + '\n');
  box.write(".aws/config", "[profile ci]\nrole_arn = filed\nweb_identity_token_file = ~/token\n");
  expect_working("s3://bucket/filed @profile=ci" + server);

  environment.set("AWS_WEB_IDENTITY_TOKEN_FILE", box.path("token"));
  EXPECT_THAT(problem(bucket), HasSubstr("AWS_ROLE_ARN is not"));
  environment.set("AWS_ROLE_ARN", "arn:aws:iam::1:role/ci");
  environment.set("AWS_ROLE_SESSION_NAME", "job-7");
  expect_working(bucket);
  EXPECT_THAT(sts.requests().back(),
              AllOf(StartsWith("POST / "), Not(HasSubstr("Authorization")),
                    HasSubstr("Action=AssumeRoleWithWebIdentity&Version=2011-06-15&RoleArn=arn%3A"
                              "aws%3Aiam%3A%3A1%3Arole%2Fci&RoleSessionName=job-7&")));
  EXPECT_EQ(sts.requests().size(), 4U) << "for each bucket, one for doctor and one for the build";

  const FakeService refuser(
      {{"", "<ErrorResponse><Error><Code>InvalidIdentityToken</Code><Message>" + secret +
                "</Message></Error></ErrorResponse>"}},
      "400 No");
  environment.set("AWS_ENDPOINT_URL_STS", refuser.url());
  expect_failing(bucket, "role/ci: STS answered InvalidIdentityToken");
}

TEST_F(S3Roles, ARoleThatIsAssumedWithOtherKeys) {
  environment.set("AWS_ENDPOINT_URL_STS", minio->endpoint());
  const std::string role = "\nrole_arn = arn:aws:iam::1:role/ci\nduration_seconds = 900\n";
  box.write(".aws/credentials", "[base]\naws_access_key_id=root\naws_secret_access_key=" + secret);
  box.write(".aws/config", "[default]" + role + "source_profile = base\n[profile base]" + role +
                               "source_profile = base\n[profile set]" + role +
                               "credential_source = Environment\n[profile loop]" + role +
                               "source_profile = loop\n");
  expect_working(bucket);
  EXPECT_EQ(problem(bucket + " @profile=base"), "");
  EXPECT_THAT(problem(bucket + " @profile=loop"), HasSubstr("its own source_profile"));
  EXPECT_THAT(problem(bucket + " @profile=absent"), HasSubstr("in neither of AWS's files"));
  EXPECT_THAT(problem(bucket + " @profile=set"), HasSubstr("credential_source"));
  log_in("root", "not" + secret);
  EXPECT_THAT(problem(bucket + " @profile=set"), HasSubstr("the role arn:aws:iam::1:role/ci: "));
  log_in("root", secret);
  EXPECT_EQ(problem(bucket + " @profile=set"), "");
}

TEST_F(S3Roles, AContainersRole) {
  const FakeService agent({{"Authorization: " + secret + "\r\n", as_json("Token")}});
  environment.set("AWS_CONTAINER_CREDENTIALS_FULL_URI", agent.url() + "/v1/keys?id=1");
  environment.set("AWS_CONTAINER_AUTHORIZATION_TOKEN", "outranked");
  expect_failing(bucket, "the container's role: it answered HTTP 404");
  box.write("token", secret + '\n');
  environment.set("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", box.path("token"));
  expect_working(bucket);
  EXPECT_THAT(agent.requests().back(), StartsWith("GET /v1/keys?id=1 "));
}

TEST(ContainerToken, GoesWithoutTlsOnlyToThisMachine) {
  const auto is_safe = [](const char* url) {
    return is_safe_for_container_token(RemoteUrl::parse(url));
  };
  EXPECT_TRUE(is_safe("http://127.0.0.2:80/") && is_safe("http://[::1]/"));
  EXPECT_TRUE(is_safe("https://keys.invalid/"));
  EXPECT_FALSE(is_safe("http://keys.invalid/") || is_safe("http://127.0.0.1.invalid/"));
}

TEST_F(S3Roles, TheMetadataServiceIsAskedOnlyWhereASettingSaysSo) {
  const FakeService metadata({{"PUT /latest/api/token ", "session"},
                              {"security-credentials/ ", "builder\n"},
                              {"security-credentials/builder ", as_json("Token")}});
  environment.set("AWS_EC2_METADATA_SERVICE_ENDPOINT", metadata.url());
  expect_failing(bucket, "@instance-role");
  environment.set("AWS_EC2_METADATA_DISABLED", "true");
  expect_failing(bucket + " @instance-role", "AWS_EC2_METADATA_DISABLED");
  EXPECT_EQ(metadata.requests(), Words());

  environment.unset("AWS_EC2_METADATA_DISABLED");
  EXPECT_EQ(problem(bucket + " @instance-role"), "");
  const auto in_session = HasSubstr("X-aws-ec2-metadata-token: session\r\n");
  EXPECT_THAT(metadata.requests(),
              ElementsAre(HasSubstr("token-ttl-seconds: "), in_session, in_session));
  expect_working(bucket + " @instance-role");
}

TEST_F(S3Roles, KeysAreRenewedOnlyWhenTheyExpire) {
  use_process(as_json("SessionToken", "2001-01-01T00:00:00Z"));
  upload(bucket);
  const std::size_t before = runs();
  box.write("keys", as_json("SessionToken"));
  upload(bucket, 20);
  EXPECT_EQ(runs(), before + 1);
  EXPECT_EQ(counted(), "writes=21");
}

TEST_F(S3Roles, KeysThatAreRefusedAreSoughtAgain) {
  use_process(R"({"Version": 1, "AccessKeyId": "withdrawn", "SecretAccessKey": "x"})");
  box.write("next", as_json("SessionToken"));
  box.write("get keys", box.read("get keys") + " && cp next keys");
  upload(bucket);
  EXPECT_EQ(counted(), "writes=1");
  EXPECT_EQ(runs(), 2U);
}

TEST_F(S3Roles, AProcessThatFailsIsNamedAndNotQuoted) {
  for (const auto& [output, cause] : std::vector<std::pair<std::string, std::string>>{
           {secret, "not a JSON object"},
           {R"({"Version": 2})", "Version"},
           {R"({"Version": 1, "AccessKeyId": 5})", "holds none"},
           {as_json("SessionToken", secret), "Expiration"}}) {
    use_process(output);
    EXPECT_THAT(problem(bucket), AllOf(HasSubstr("credential_process"), HasSubstr(cause)));
  }
  box.write("get keys", "echo " + secret + " >&2; exit 3");
  EXPECT_THAT(problem(bucket), HasSubstr("status 3"));
  box.write("get keys", "sleep 600");
  EXPECT_THAT(problem(bucket + brief), HasSubstr("raise data-timeout"));
}

} // namespace
} // namespace nvcc_lite::testing
