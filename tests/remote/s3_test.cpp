// The S3 back end, against MinIO.
#include "store/remote/s3/aws_settings.h"
#include "tests/remote/s3.h"

namespace nvcc_lite::testing {
namespace {

using ::testing::ThrowsMessage;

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
  ASSERT_EQ(AwsSettings(endpoint).bucket_folder().host, "127.0.0.1");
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
    const Endpoint endpoint{spec, spec.shards[0].url, {}, {variables}};
    const RemoteUrl url = AwsSettings(endpoint).bucket_folder();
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

TEST_F(S3, MissingKeysReachStats) {
  box.write("a.c", "int a;\n");
  EXPECT_EQ(box.must("NVCC_LITE_REMOTE_STORAGE='s3://bucket" + server +
                     "' AWS_EC2_METADATA_DISABLED=true nvcc-lite gcc -c a.c")
                .err,
            "");
  EXPECT_THAT(box.must("nvcc-lite stats").out, HasSubstr("s3://bucket: there are no keys"));
}

TEST_F(Backends, AwsNamesTheAuthorityOfAPrivateServer) {
  const Nginx nginx(box);
  const std::string bucket = "s3://bucket @anonymous @endpoint=" + nginx.tls_port.address();
  environment.set("HOME", box.work());
  EXPECT_THAT(problem(bucket), HasSubstr("certificate"));
  box.write(".aws/config", "[default]\nca_bundle = ~/certificate.pem\n");
  EXPECT_EQ(problem(bucket), "");
  box.write(".aws/config", "[default]\nca_bundle = ~/absent.pem\n");
  environment.set("AWS_CA_BUNDLE", box.path("certificate.pem"));
  EXPECT_EQ(problem(bucket), "");
}

// These only read the settings, and ask no server.
class AwsConfig : public ::testing::Test {
protected:
  std::string place(const std::string& config, Words variables = {}) const {
    box.write(".aws/config", config);
    variables.push_back("HOME=" + box.work());
    const Endpoint endpoint{{}, RemoteUrl::parse("s3://b"), {}, {variables}};
    const AwsSettings settings(endpoint);
    const RemoteUrl bucket = settings.bucket_folder();
    return bucket.host + bucket.path + ' ' + settings.token_service().host;
  }

  Sandbox box;
};

TEST_F(AwsConfig, IsReadAsPeopleSaveIt) {
  for (const char* config :
       {"[default]\nregion = r # Ireland\n", "\xEF\xBB\xBF[ default ] ; ours\r\n  REGION=r\r\n",
        "[default]\nregion = a\n[profile x]\na=1\n[profile x]\n[default]\nregion = r",
        "[profile default]\nregion = r\n[default]\nregion = a\n",
        "[default]\nnote = one\n  two\nregion: r\ns3 =\n\tregion = a\n"}) {
    EXPECT_EQ(place(config), "b.s3.r.amazonaws.com/ sts.r.amazonaws.com") << config;
  }
  EXPECT_THAT([&] { place("[default]\n" + secret); },
              ThrowsMessage<std::runtime_error>(
                  ::testing::AllOf(HasSubstr("config:2: expected"), Not(HasSubstr(secret)))));
}

TEST_F(AwsConfig, RanksEndpointsAsTheSdksDo) {
  const std::string profile = "[default]\nendpoint_url = http://any\nservices = own\n";
  const std::string services = profile + "[services own]\ns3 =\n  endpoint_url = http://store\n";
  EXPECT_EQ(place(profile), "any/b/ any");
  EXPECT_EQ(place(profile + "s3 =\n  addressing_style = virtual\n"), "b.any/ any");
  EXPECT_EQ(place(services), "store/b/ any");
  EXPECT_EQ(place(services, {"AWS_ENDPOINT_URL=http://set", "AWS_ENDPOINT_URL_STS=http://roles"}),
            "set/b/ roles");
  EXPECT_EQ(place(services, {"AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=true"}),
            "b.s3.us-east-1.amazonaws.com/ sts.us-east-1.amazonaws.com");
  EXPECT_EQ(place("[default]\nuse_fips_endpoint = true\nuse_dualstack_endpoint = True\n"),
            "b.s3-fips.dualstack.us-east-1.amazonaws.com/ sts-fips.us-east-1.amazonaws.com");
}

} // namespace
} // namespace nvcc_lite::testing
