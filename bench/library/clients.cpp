// Times a call through each client beside the bare library, against a server in this process.

#include <algorithm>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <vector>

#include <grpcpp/create_channel.h>

#include "ballast/curl.hpp"
#include "ballast/grpc.hpp"
#include "servers/inventory_server.hpp"
#include "servers/web_server.hpp"

namespace {

using namespace std::chrono_literals;
using Subject = std::function<bool()>;

constexpr int rounds = 21;
constexpr int calls_in_a_round = 500;

double microseconds_per_call(const Subject& call) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls_in_a_round; ++i) {
    if (!call()) throw std::runtime_error{"a call failed"};
  }
  return ballast::in_seconds(std::chrono::steady_clock::now() - start) * 1e6 / calls_in_a_round;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void compare(const char* name, const Subject& bare, const Subject& guarded) {
  std::vector<double> bare_times;
  std::vector<double> guarded_times;
  std::vector<double> differences;
  for (int round = 0; round < rounds; ++round) {
    bare_times.push_back(microseconds_per_call(bare));
    guarded_times.push_back(microseconds_per_call(guarded));
    differences.push_back(guarded_times.back() - bare_times.back());
  }
  std::printf("%-8s bare %5.0f µs   Ballast %5.0f µs   added %5.0f µs\n", name, median(bare_times),
              median(guarded_times), median(differences));
}

void compare_curl() {
  const sample::WebServer server{[](auto&&... /*unused*/) { return ballast::HttpResponse{}; }};
  const ballast::CurlClient client{ballast::Policy{{.name = "bench", .endpoints = {server.address()}}}};
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
  curl_easy_setopt(easy.get(), CURLOPT_URL, server.address().c_str());
  curl_easy_setopt(easy.get(), CURLOPT_PROXY, "");
  curl_easy_setopt(easy.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy.get(), CURLOPT_TIMEOUT, 10L);
  compare(
      "libcurl", [&] { return curl_easy_perform(easy.get()) == CURLE_OK; },
      [&] { return client.call({}).has_value(); });
}

void compare_grpc() {
  const sample::InventoryServer server{[](auto&&... /*unused*/) { return grpc::Status::OK; }};
  const ballast::GrpcClient<shop::Inventory> client{
      ballast::Policy{{.name = "bench", .endpoints = {server.address()}}},
      grpc::InsecureChannelCredentials()};
  grpc::ChannelArguments direct;
  direct.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto stub = shop::Inventory::NewStub(
      grpc::CreateCustomChannel(server.address(), grpc::InsecureChannelCredentials(), direct));
  const shop::Item item;
  const auto bare = [&] {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + 10s);
    shop::Stock stock;
    return stub->GetStock(&context, item, &stock).ok();
  };
  compare("gRPC", bare, [&] {
    return client.call<&shop::Inventory::Stub::AsyncGetStock>(ballast::read_only, item).has_value();
  });
}

}  // namespace

int main() {
  compare_curl();
  compare_grpc();
}
