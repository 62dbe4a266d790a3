// What goes into a request, and what is made of its reply.

#include <cstdlib>
#include <filesystem>

#include "curl_support.hpp"

namespace ballast {
namespace {

TEST(CurlMessages, RequestAndReplyPassAsTheyAre) {
  const WebServer server{
      in_turn({HttpResponse{.status = 201, .headers = {{"A", "1"}, {"a", "2:3"}}, .body = "made"}})};
  const std::string body = std::string{"a\0b", 3} + std::string(2'000'000, 'x');
  const auto reply = client_of(server).call({.method = "PATCH",
                                             .path = "/a/../b?c=%20",
                                             .headers = {{"X-Empty", ""}, {"Host", "shop"}},
                                             .body = body});

  ASSERT_TRUE(reply) << reply.error().message();
  EXPECT_EQ(reply->status, 201);
  EXPECT_EQ(reply->header("a"), "1, 2:3");
  EXPECT_EQ(reply->body, "made");
  const HttpRequest seen = server.requests().at(0);
  EXPECT_EQ(seen.method + seen.path, "PATCH/a/../b?c=%20");
  EXPECT_TRUE(seen.body == body);
  EXPECT_EQ(value_of(seen.headers, "x-empty"), "");
  EXPECT_EQ(value_of(seen.headers, "host"), "shop");
  EXPECT_FALSE(value_of(seen.headers, "Content-Type") || value_of(seen.headers, "Expect"));
}

TEST(CurlMessages, HeadHasNoBodyAndARedirectIsNotFollowed) {
  const WebServer server{in_turn({fine, HttpResponse{.status = 307, .headers = {{"Location", "/again"}}}})};
  const auto client = client_of(
      server, {.configure = [](CURL* easy) { curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L); }});
  EXPECT_EQ(client.call({.method = "HEAD"}).value().body, "");
  EXPECT_EQ(client.call(charge).value().status, 307);
  EXPECT_EQ(server.requests().size(), 2);
}

TEST(CurlMessages, InterimRepliesAndTrailersAreNotHeaders) {
  const WebServer server{
      sends_raw("HTTP/1.1 103 Early\r\nLink: x\r\n\r\nHTTP/1.1 200 OK\r\nA: b\r\n c\r\n"
                "Transfer-Encoding: chunked\r\n\r\n2\r\n12\r\n0\r\nLate: 1\r\n\r\n")};
  const HttpResponse reply = client_of(server).call({}).value();
  EXPECT_EQ(reply.status, 200);
  EXPECT_EQ(reply.header("Link") + reply.header("A") + reply.header("Late") + reply.body, "b c12");
}

TEST(CurlMessages, AHeadThatBreaksOffOrHasNoFinalStatusIsNoValue) {
  for (const char* reply :
       {"HTTP/1.1 200 OK\r\nA: b\r\n", "HTTP/1.1 200 OK\r\nContent-Le", "HTTP/1.1  500 Sorry\r\n\r\n",
        "http/1.1 500 Sorry\r\n\r\n", "HTTP/1.1 101 Switching\r\n\r\n"}) {
    const WebServer server{sends_raw(reply)};
    const auto charged = client_of(server).call(charge);
    EXPECT_TRUE(is_failure(charged.reason())) << reply;
    EXPECT_EQ(charged.executed(), Executed::maybe) << reply;
    EXPECT_EQ(server.requests().size(), 1) << reply;
  }
}

TEST(CurlMessages, AMalformedRequestIsRefusedUnsent) {
  const WebServer server{in_turn({fine})};
  const auto client = client_of(server);
  for (const HttpRequest& request : std::vector<HttpRequest>{{.method = "GET /"},
                                                             {.path = "stock"},
                                                             {.path = "/a b"},
                                                             {.path = "/a#b"},
                                                             {.method = "HEAD", .body = "x"},
                                                             {.headers = {{"A", "b\r\nC: d"}}},
                                                             {.headers = {{"A: b", "c"}}},
                                                             {.headers = {{"content-length", "3"}}}}) {
    const Error error = client.call(request, [] { return fine; }).error();
    EXPECT_EQ(error.message(), "inventory: caller-fault, not executed: " + request.flaw().value());
  }
  EXPECT_EQ(server.connections(), 0);
}

TEST(CurlMessages, ABadSetUpIsRefused) {
  for (const std::string address :
       {"", "ftp://127.0.0.1", "127.0.0.1:port", "unix:", "127.0.0.1?a=secret", "me:secret@127.0.0.1"}) {
    EXPECT_THAT([&] { CurlClient(Policy{patient({})}, {.address = address}); },
                testing::ThrowsMessage<std::invalid_argument>(
                    testing::AllOf(testing::StartsWith("inventory: "), testing::Not(HasSubstr("secret")))))
        << address;
  }
  EXPECT_THROW(CurlClient(Policy{patient({"unix:a"}), {.clock = ManualClock{}}}), std::invalid_argument);
}

TEST(CurlMessages, AnAddressMayHaveAPathOrBeASocket) {
  const WebServer server{in_turn({fine})};
  EXPECT_TRUE(CurlClient(Policy{patient({})}, {.address = "http://" + server.address() + "/v1/"})
                  .call({.path = "/a"}));
  EXPECT_EQ(server.requests().at(0).path, "/v1/a");

  const std::string path = testing::TempDir() + "ballast-curl-" + std::to_string(::getpid());
  const WebServer local{in_turn({fine}), path};
  EXPECT_TRUE(client_of(local).call({}));
  std::filesystem::remove(path);
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
TEST(CurlMessages, TheEnvironmentNeitherSetsAProxyNorBypassesOne) {
  const WebServer server{in_turn({fine})};
  const WebServer proxy{in_turn({HttpResponse{.body = "proxied"}})};
  const std::string url = "http://" + proxy.address();
  ::setenv("http_proxy", url.c_str(), 1);
  ::unsetenv("no_proxy");
  ::unsetenv("NO_PROXY");
  EXPECT_EQ(client_of(server).call({}).value().body, "12");
  ::unsetenv("http_proxy");

  const auto use_proxy = [&url](CURL* easy) { curl_easy_setopt(easy, CURLOPT_PROXY, url.c_str()); };
  ::setenv("no_proxy", "*", 1);
  EXPECT_EQ(client_of(server, {.configure = use_proxy}).call({}).value().body, "proxied");
  ::unsetenv("no_proxy");
}
// NOLINTEND(concurrency-mt-unsafe)

TEST(CurlMessages, TheContextTravelsUnlessToldNotTo) {
  const WebServer server{in_turn({fine})};
  const HttpRequest request{
      .headers = {{"Baggage", "ballast=r2.p2,ballast-key=ab,user=7"}, {"ballast-timeout", "999999"}}};
  const Context context{.deadline = Clock{}.now() + 30s, .retries = 0, .priority = Priority::sheddable};
  EXPECT_TRUE(client_of(server).call({.context = context}, request));
  EXPECT_TRUE(client_of(server, {.propagate = false}).call({.context = context}, request));

  const HeaderList told = server.requests().at(0).headers;
  EXPECT_THAT(std::stoi(value_of(told, "Ballast-Timeout").value()),
              testing::AllOf(testing::Gt(0), testing::Le(30'000)));
  EXPECT_EQ(value_of(told, "Ballast-Retries"), "0");
  EXPECT_EQ(value_of(told, "Ballast-Priority"), "sheddable");
  EXPECT_THAT(value_of(told, "baggage").value(),
              testing::MatchesRegex("ballast=r0[.]t[0-9]+[.]p0,ballast-key=ab,user=7"));
  const HeaderList untold = server.requests().at(1).headers;
  EXPECT_EQ(value_of(untold, "baggage"), "user=7");
  EXPECT_FALSE(value_of(untold, "Ballast-Timeout"));
}

TEST(CurlMessages, StatusesMeanWhatTheyDoToTheSidecar) {
  using enum Reason;
  const std::vector<std::tuple<HttpResponse, Reason, unsigned>> cases{
      {{.status = 404}, caller_fault, 1},
      {{.status = 429}, overloaded, 3},
      {{.status = 501}, failed, 1},
      {{.status = 503}, failed, 3},
      {{.status = 504}, timeout, 3},
      {{.status = 503, .headers = {{"Ballast-Reason", "bulkhead-full"}}}, overloaded, 3},
      {{.status = 500, .headers = {{"Idempotent-Replayed", "true"}}}, caller_fault, 1},
      {{.status = 503, .headers = {{"Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT"}}}, failed, 1}};
  for (const auto& [response, reason, attempts] : cases) {
    const WebServer server{in_turn({response})};
    const Error error = client_of(server).call({}).error();
    EXPECT_EQ(error.reason, reason) << error.message();
    EXPECT_EQ(server.requests().size(), attempts) << error.message();
    EXPECT_EQ(error.cause.as<HttpResponse>()->status, response.status);
  }
}

TEST(CurlMessages, RetryAfterBindsUnlessOnlyOneEndpointsSidecarRefused) {
  HttpResponse refusal{.status = 429, .headers = {{"Retry-After", "120"}}};
  const auto call_two = [&refusal] {
    const WebServer::Handler first_refuses = in_turn({refusal, fine});
    const WebServer one{first_refuses};
    const WebServer other{first_refuses};
    return CurlClient{Policy{patient({one.address(), other.address()})}}.call({});
  };
  EXPECT_EQ(call_two().error().retry_after, 120s);
  refusal.headers.insert(refusal.headers.end(),
                         {{"Ballast-Reason", "rate-limited"}, {"Ballast-Executed", "no"}});
  EXPECT_TRUE(call_two());
}

TEST(CurlMessages, AKeyedWriteWaitsForItsKey) {
  const HttpResponse busy{.status = 409, .headers = {{"Ballast-Reason", "key-in-progress"}}};
  const WebServer server{in_turn({busy, busy, busy, busy, fine})};
  const HttpRequest keyed{.method = "POST", .headers = {{"Idempotency-Key", "k"}}};
  EXPECT_EQ(client_of(server).call(keyed).reason(), Reason::caller_fault);
  EXPECT_EQ(client_of(server).call(idempotent, keyed).value().body, "12");
}

TEST(CurlMessages, TheUsersRulesComeFirst) {
  const WebServer server{in_turn({HttpResponse{.body = "busy"}, HttpResponse{.status = 404}, fine})};
  const auto rules =
      Classifier{}
          .on_value<HttpResponse>([](const HttpResponse& reply) {
            return reply.body == "busy" ? Outcome::overloaded() : Outcome::success();
          })
          .on_error<HttpResponse>([](const auto& /*reply*/) { return Outcome::transient_failure(); });
  EXPECT_EQ(client_of(server).call({.classifier = rules}, {}).value().body, "12");
}

TEST(CurlMessages, AReplyThatIsCutShortOrTooLargeIsAnError) {
  const WebServer cut{sends_raw("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n12")};
  EXPECT_EQ(client_of(cut).call({}).error().cause.as<CurlError>()->code, CURLE_PARTIAL_FILE);

  const WebServer server{in_turn({fine})};
  EXPECT_TRUE(client_of(server, {.max_body = 2}).call({}));
  EXPECT_EQ(client_of(server, {.max_body = 1}).call({}).error().message(),
            "inventory: failed, perhaps executed: the reply's body is larger than `max_body`");

  const WebServer wordy{in_turn({HttpResponse{.headers = HeaderList(270, {"A", std::string(1000, 'x')})}})};
  EXPECT_THAT(client_of(wordy).call({}).error().message(), HasSubstr("head is too large"));
}

}  // namespace
}  // namespace ballast
