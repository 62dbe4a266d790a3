// When a request is sent, sent again, hedged and abandoned.

#include <fstream>

#include <unistd.h>

#include "ballast/yaml.hpp"
#include "curl_support.hpp"

namespace ballast {
namespace {

TEST(CurlSending, LibcurlDoesNotResendAWriteThatAReusedConnectionLost) {
  const WebServer server{in_turn({fine, hangs_up, fine})};
  const auto client = client_of(server);
  ASSERT_TRUE(client.call(charge));
  const auto lost = client.call(charge, [] { return fine; });
  EXPECT_THAT(lost.error().message(), testing::StartsWith("inventory: connection-lost, perhaps executed"));
  EXPECT_EQ(server.requests().size(), 2);
  EXPECT_EQ(server.connections(), 1);
}

TEST(CurlSending, NorDoesItResendOneOnAnotherOpenConnection) {
  const WebServer server{in_turn({HttpResponse{.status = 503}, fine, hangs_up, fine})};
  const auto client = client_of(server);
  ASSERT_TRUE(client.call({}));  // its retry opens a second connection
  EXPECT_EQ(client.call(charge).reason(), Reason::connection_lost);
  EXPECT_EQ(server.requests().size(), 3);
}

TEST(CurlSending, ALostWriteIsNotTakenForUnsentWhenTheServerHasGone) {
  const WebServer server{
      [&server](const HttpRequest& request, const WebServer::Line& /*line*/) -> WebServer::Answer {
        if (request.method == "GET") return fine;
        server.stop_listening();
        return hangs_up;
      }};
  const auto client = client_of(server);
  ASSERT_TRUE(client.call({}));
  const Error error = client.call(charge).error();
  EXPECT_EQ(error.executed, Executed::maybe);
  EXPECT_EQ(error.attempts, 1);
}

TEST(CurlSending, AReadThatAReusedConnectionLostIsResentEvenWithoutRetries) {
  const WebServer server{in_turn({fine, hangs_up, fine})};
  PolicySettings settings = patient({server.address()});
  settings.retry = off;
  const CurlClient client{Policy{settings}};
  ASSERT_TRUE(client.call({}));
  const auto reply = client.call({});
  EXPECT_TRUE(reply);
  EXPECT_EQ(reply.attempts(), 2);
  EXPECT_EQ(server.requests().size(), 3);
}

TEST(CurlSending, AChallengeIsAnsweredOnce) {
  const HttpResponse challenge{.status = 401,
                               .headers = {{"WWW-Authenticate", R"(Digest realm="r", nonce="n")"}}};
  const WebServer server{in_turn({challenge, fine, challenge, hangs_up, fine})};
  const auto client = client_of(server, {.configure = [](CURL* easy) {
                                  curl_easy_setopt(easy, CURLOPT_HTTPAUTH, CURLAUTH_DIGEST);
                                  curl_easy_setopt(easy, CURLOPT_USERPWD, "name:word");
                                }});
  EXPECT_EQ(client.call(charge).value().body, "12");
  EXPECT_EQ(client.call(charge).reason(), Reason::connection_lost);
  EXPECT_EQ(server.requests().size(), 4);
}

TEST(CurlSending, TheMethodOrTheTermsSayWhatMayBeSentAgain) {
  const auto sendings = [](const Terms& terms, const std::string& method, bool trust_methods = true) {
    const WebServer server{in_turn({HttpResponse{.status = 503}})};
    EXPECT_FALSE(client_of(server, {.trust_methods = trust_methods}).call(terms, {.method = method}));
    return server.requests().size();
  };
  EXPECT_EQ(sendings({}, "POST"), 1);
  EXPECT_EQ(sendings(idempotent, "POST"), 3);
  EXPECT_EQ(sendings({}, "PUT"), 3);
  EXPECT_EQ(sendings({.safety = Safety::write}, "PUT"), 1);
  EXPECT_EQ(sendings({}, "GET", false), 1);
}

TEST(CurlSending, HeedsWhatAFileForbids) {
  const WebServer server{in_turn({HttpResponse{.status = 503}})};
  const std::string path = testing::TempDir() + std::to_string(getpid()) + "-cautious.yaml";
  std::ofstream{path} << "dependencies: {bank: {idempotent: never, propagate: off}}";
  const Policies policies = load_policies(path).value();
  std::filesystem::remove(path);
  EXPECT_FALSE((CurlClient{policies.at("bank"), {.address = server.address()}}.call({.method = "PUT"})));
  ASSERT_EQ(server.requests().size(), 1);
  EXPECT_FALSE(value_of(server.requests()[0].headers, "Ballast-Timeout"));
}

TEST(CurlSending, AWriteThatNeverLeftMovesOnOrFallsBack) {
  const Port dead;
  const WebServer server{in_turn({fine})};
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    EXPECT_TRUE(
        (CurlClient{Policy{patient({dead.address(), server.address()}), {.seed = seed}}}.call(charge)));
  }
  EXPECT_EQ(server.requests().size(), 8);

  const auto reply = CurlClient{Policy{patient({dead.address()})}}.call(
      charge, [](const Error& error) { return HttpResponse{.body = error.message()}; });
  EXPECT_THAT(reply.value().body, HasSubstr("unreachable after 3 attempts, not executed: Failed to connect"));
}

TEST(CurlSending, AHandshakeThatHangsMeansNeverSent) {
  const Port silent;
  silent.fall_silent();
  PolicySettings settings = patient({"https://" + silent.address()});
  settings.connect_timeout = 20ms;
  settings.retry = off;
  const Error error = CurlClient{Policy{settings}}.call(charge).error();
  EXPECT_EQ(error.reason, Reason::unreachable);
  EXPECT_EQ(error.executed, Executed::no);
}

TEST(CurlSending, AFailureToConfigureSendsNothing) {
  const WebServer server{in_turn({fine})};
  const auto client =
      client_of(server, {.configure = [](CURL* /*easy*/) { throw std::runtime_error{"no token"}; }});
  EXPECT_THAT(client.call(charge).error().message(), HasSubstr("not executed: no token"));
}

TEST(CurlSending, AWriteDoesNotReuseAConnectionThatHasBeenIdle) {
  const WebServer server{in_turn({fine})};
  const auto client = client_of(server);
  ASSERT_TRUE(client.call({}));
  std::this_thread::sleep_for(1100ms);
  ASSERT_TRUE(client.call(charge));
  ASSERT_TRUE(client.call({}));
  EXPECT_EQ(server.connections(), 2);
}

TEST(CurlSending, TheDeadlineAndTheStopTokenEndACall) {
  const WebServer server{[](const HttpRequest& request, const WebServer::Line& line) {
    if (request.path != "/") line.await_hang_up();
    return fine;
  }};
  const auto client = client_of(server);
  ASSERT_TRUE(client.call({}));
  EXPECT_EQ(client.call({.deadline = Clock{}.now() + 100ms}, {.path = "/slow"}).reason(), Reason::timeout);

  std::stop_source source;
  const std::jthread stopper{[&] {
    await([&] { return server.requests().back().method == "POST"; });
    source.request_stop();
  }};
  const Error error = client.call({.stop = source.get_token()}, charge).error();
  EXPECT_EQ(error.reason, Reason::cancelled);
  EXPECT_EQ(error.executed, Executed::maybe);
}

TEST(CurlSending, AHedgeGoesElsewhereAndItsLoserIsHungUpOn) {
  std::atomic<int> arrivals = 0;
  std::atomic<bool> hung_up = false;
  const auto first_hangs = [&](const HttpRequest& /*request*/, const WebServer::Line& line) {
    if (++arrivals > 1) return fine;
    line.await_hang_up();
    hung_up = true;
    return fine;
  };
  const WebServer one{first_hangs};
  const WebServer other{first_hangs};
  const Policy policy{hedged({one.address(), other.address()})};
  const CurlClient client{policy};
  EXPECT_TRUE(client.call({}));
  await([&] { return hung_up.load(); });
  EXPECT_EQ(one.requests().size(), 1);
  EXPECT_EQ(other.requests().size(), 1);
  EXPECT_EQ(permits_in_use(policy), 0);
}

TEST(CurlSending, OnlyAReadWithoutAKeyIsHedged) {
  std::atomic<int> arrivals = 0;
  const WebServer server{[&arrivals](auto&&... /*unused*/) {
    if (++arrivals == 3) await([&] { return arrivals > 3; });
    std::this_thread::sleep_for(40ms);
    return fine;
  }};
  const CurlClient client{Policy{hedged({server.address()})}};
  EXPECT_EQ(client.call({.method = "PUT"}).attempts(), 1);
  EXPECT_EQ(client.call({.headers = {{"Idempotency-Key", "k"}}}).attempts(), 1);
  EXPECT_EQ(client.call({}).attempts(), 2);
}

TEST(CurlSending, ALostTieOrADegradedReplyYieldsToTheOtherCopy) {
  for (const char* lesser :
       {"HTTP/1.1 409 Conflict\r\nBallast-Reason: tie-lost", "HTTP/1.1 200 OK\r\nBallast-Degraded: stale"}) {
    std::atomic<bool> was_read = false;
    const WebServer quick{[&](const HttpRequest& /*request*/, const WebServer::Line& line) {
      line.send(lesser);
      line.send("\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
      line.await_hang_up();
      was_read = true;
      return hangs_up;
    }};
    const WebServer thorough{[&](auto&&... /*unused*/) {
      await([&] { return was_read.load(); });
      return fine;
    }};
    PolicySettings settings = patient({quick.address(), thorough.address()});
    settings.hedge = {.tied = true};
    EXPECT_EQ(CurlClient{Policy{settings}}.call({}).value().body, "12");
    EXPECT_THAT(value_of(quick.requests().at(0).headers, "Ballast-Tie").value(),
                HasSubstr(thorough.address()));
  }
}

TEST(CurlSending, ThreadsShareAClientAndQueueAtItsBulkhead) {
  const WebServer server{
      [](const HttpRequest& request, const auto& /*line*/) { return HttpResponse{.body = request.path}; }};
  PolicySettings settings = patient({server.address()});
  settings.bulkhead = {.limit = 2, .max_wait = 50s};
  const CurlClient client{Policy{settings}};
  std::vector<std::jthread> threads;
  for (const std::string path : {"/a", "/b", "/c", "/d"}) {
    threads.emplace_back([&client, path] {
      for (int i = 0; i < 25; ++i) EXPECT_EQ(client.call({.path = path}).value().body, path);
    });
  }
  threads.clear();
  EXPECT_LE(server.connections(), 4);
}

}  // namespace
}  // namespace ballast
