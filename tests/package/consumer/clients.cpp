// Compiles the installed headers of both clients, and links with both and with the libraries behind them.

#include "ballast/curl.hpp"
#include "ballast/grpc.hpp"

int main() {
  const ballast::CurlClient client{ballast::Policy{{.name = "inventory"}}, {.address = "unix:never-opened"}};
  const bool refuses = client.call({.path = "no slash"}).reason() == ballast::Reason::caller_fault;

  const grpc::ServerContext call;
  return refuses && ballast::context_of(call).deadline == ballast::never ? 0 : 1;
}
