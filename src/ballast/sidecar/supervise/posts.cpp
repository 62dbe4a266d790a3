#include "ballast/sidecar/supervise/posts.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>

namespace ballast::sidecar {
namespace {

/// By the endpoint's address, or by the name that was resolved to it.
bool is_behind(const Child& child, const net::Target& endpoint) {
  return std::ranges::any_of(child.config().serves, [&](const config::Address& served) {
    return is_same_place(served, {.host = endpoint.host, .port = endpoint.port, .path = endpoint.path}) ||
           is_same_place(served, {.host = endpoint.name, .port = endpoint.port, .path = endpoint.path});
  });
}

}  // namespace

Posts::Posts(const Generation& generation, const std::vector<const Child*>& children, Instant now) {
  for (const std::shared_ptr<Dependency>& dependency : generation.dependencies) {
    for (std::uint32_t index = 0; const net::Target& endpoint : dependency->targets()) {
      Post post{.dependency = dependency, .endpoint = index++};
      std::ranges::copy_if(children, std::back_inserter(post.children),
                           [&](const Child* child) { return is_behind(*child, endpoint); });
      post.publish(now);
      if (!post.children.empty()) posts_.push_back(std::move(post));
    }
  }
}

bool Posts::Post::is_ready() const {
  return children.empty() || std::ranges::any_of(children, &Child::is_ready);
}

void Posts::Post::publish(Instant now) const {
  dependency->routes().front().pipeline.note_readiness(endpoint, is_ready(), now);
}

void Posts::publish(Instant now) const {
  for (const Post& post : posts_) post.publish(now);
}

bool Posts::has(const Child& child) const {
  return std::ranges::any_of(posts_,
                             [&](const Post& post) { return std::ranges::count(post.children, &child) > 0; });
}

bool Posts::is_inbound_ready() const {
  auto inbound = posts_ | std::views::filter([](const Post& post) { return post.dependency->is_inbound(); });
  return inbound.empty() || std::ranges::any_of(inbound, &Post::is_ready);
}

}  // namespace ballast::sidecar
