#include <boost/asio/deferred.hpp>
#include <boost/asio/io_context.hpp>

#include "ballast/asio.hpp"
#include "bench.hpp"

namespace ballast::bench {

std::uint64_t async_calls(const Policy& policy, std::uint64_t count) {
  boost::asio::io_context context{1};
  std::uint64_t succeeded = 0;
  const auto ready = [] { return boost::asio::deferred_t::values(1); };
  const std::function<void()> next = [&] {
    async_call(context.get_executor(), policy, read_only, ready, [&](const Result<int>& result) {
      if (result && ++succeeded < count) next();
    });
  };
  next();
  context.run();
  return succeeded;
}

}  // namespace ballast::bench
