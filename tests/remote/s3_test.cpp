// The S3 back end, against MinIO.
#include "store/remote/s3_access.h"
#include "tests/remote/backends.h"

namespace nvcc_lite::testing {
namespace {

using ::testing::ThrowsMessage;

std::string element(const std::string& xml, const std::string& tag) {
  const std::size_t start = xml.find('<' + tag + '>') + tag.size() + 2;
  return xml.substr(start, xml.find('<', start) - start);
}

class S3 : public Backends {
protected:
  void SetUp() override {
    if (box.run("command -v minio").status != 0) {
      GTEST_SKIP() << "minio is not on PATH";
    }
    minio.emplace(box);
    server = " @region=moon-1 @endpoint=" + minio->endpoint();
    environment.set("HOME", box.work());
  }

  void log_in(const std::string& id, const std::string& key) {
    environment.set("AWS_ACCESS_KEY_ID", id);
    environment.set("AWS_SECRET_ACCESS_KEY", key);
  }

  std::optional<Minio> minio;
  std::string server;
};

TEST_F(S3, HoldsEntriesAndNamesEachRefusal) {
  expect_failing("s3://bucket" + server, "there are no keys");
  log_in("root", secret);
  expect_working("s3://bucket" + server);
  expect_working("s3://bucket/a%20b/c++/" + server + " @layout=flat");
  EXPECT_TRUE(box.exists("minio/bucket/a b/c++/" + name(1)));
  expect_failing("s3://absent" + server, "NoSuchBucket");
  expect_failing("s3://bucket" + server + " @region=mars-1", "check @region");
  log_in("root", "not" + secret);
  expect_failing("s3://bucket" + server, "SignatureDoesNotMatch");
  log_in(secret, secret);
  expect_failing("s3://bucket" + server, "InvalidAccessKeyId");
}

TEST_F(S3, AsksForEncryption) {
  log_in("root", secret);
  expect_working("s3://bucket @layout=flat @encryption=aws:kms" + server);
  EXPECT_THAT(
      minio->ask("s3", "/bucket/" + name(1), "-I -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD'"),
      HasSubstr("arn:aws:kms:own"));
}

TEST_F(S3, TakesSessionTokensFromTheEnvironmentOrAProfile) {
  const std::string session = minio->ask("sts", "/", "-d 'Action=AssumeRole&Version=2011-06-15'");
  const std::string id = element(session, "AccessKeyId");
  const std::string key = element(session, "SecretAccessKey");
  const std::string token = element(session, "SessionToken");
  box.write(
      ".aws/credentials",
      "# ours\r\n[default]\r\naws_access_key_id=other\r\n[ci.job]\n  aws_access_key_id = " + id +
          "\n  aws_secret_access_key = " + key + "\n  aws_session_token = " + token + '\n');
  box.write(".aws/config", "[profile ci.job]\ns3 =\n  region = a\nsts =\n  region = b\nregion = "
                           "moon-1\nendpoint_url = " +
                               minio->endpoint() + '\n');
  // Without the file's endpoint, no request may be sent.
  Endpoint endpoint{{}, RemoteUrl::parse("s3://bucket"), {}, environment};
  endpoint.spec.s3.profile = "ci.job";
  ASSERT_EQ(find_s3_access(endpoint).folder.host, "127.0.0.1");
  expect_working("s3://bucket/file @profile=ci.job");

  log_in(id, key);
  expect_failing("s3://bucket" + server, "check the session token");
  environment.set("AWS_SESSION_TOKEN", token);
  expect_working("s3://bucket" + server);
}

TEST_F(S3, AnyoneReadsAPublicBucketAndUploadsNothing) {
  log_in("root", secret);
  upload("s3://bucket" + server);
  const auto anyone = open("s3://bucket @anonymous" + server);
  EXPECT_FALSE(anyone->get(key(0)));
  box.write("policy",
            R"({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": "*",
      "Action": "s3:GetObject", "Resource": "arn:aws:s3:::bucket/*"}]})");
  minio->ask("s3", "/bucket?policy=", "-H 'x-amz-content-sha256: UNSIGNED-PAYLOAD' -T policy");
  EXPECT_TRUE(anyone->get(key(0)) == entry(0));
  EXPECT_FALSE(anyone->get(key(1)));
  anyone->put(key(1), entry(1));
  EXPECT_EQ(counted(), "hits=1 misses=2 writes=1");
}

TEST_F(S3, AFreshRunnerHitsAndNoFileHoldsTheKey) {
  for (const Outcome outcome : {Outcome::miss, Outcome::hit}) {
    Sandbox runner;
    runner.environment.set("NVCC_LITE_REMOTE_STORAGE", "s3://bucket/ci" + server);
    runner.environment.set("no_proxy", "*");
    runner.environment.set("AWS_ACCESS_KEY_ID", "root");
    runner.environment.set("AWS_SECRET_ACCESS_KEY", secret);
    runner.write("a.c", "int a;\n");
    runner.must("nvcc-lite gcc -c a.c && for words in config report explain 'doctor gcc'; do "
                "nvcc-lite $words >>shown; done");
    EXPECT_EQ(runner.last().outcome, outcome);
    EXPECT_EQ(
        runner.run("grep -r " + secret + ' ' + runner.root() + ' ' + box.path("minio/bucket")).out,
        "");
  }
}

TEST(S3Access, PlacesTheBucket) {
  const auto place = [](const std::string& setting, const Words& variables = {}) {
    const RemoteSpec spec = parse_remote_storage(setting + " @anonymous").specs.at(0);
    const RemoteUrl url = find_s3_access({spec, spec.shards[0].url, {}, {variables}}).folder;
    return url.scheme + "://" + url.host + url.path;
  };
  EXPECT_EQ(place("s3://b"), "https://b.s3.us-east-1.amazonaws.com/");
  EXPECT_EQ(place("s3://b.c/p", {"AWS_REGION=eu-west-1"}),
            "https://s3.eu-west-1.amazonaws.com/b.c/p/");
  EXPECT_EQ(place("s3://b", {"AWS_ENDPOINT_URL=http://h/base/"}), "http://h/base/b/");
  EXPECT_EQ(place("s3://b @endpoint=h @virtual-host"), "https://b.h/");
  EXPECT_THAT([&] { place("s3://b @region=a/b"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("region")));
  EXPECT_THAT([&] { place("s3://b @endpoint=ftp://h"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("endpoint")));
}

} // namespace
} // namespace nvcc_lite::testing
