#include "ballast/tools/simulate/world/network.hpp"

namespace ballast::tools::simulate {

Network::Line Network::send(Party& asker, const Stop& stop, Replica& replica, bool crosses_hosts) {
  Trip& trip = trips_.make();
  trip.stop = &stop;
  trip.replica = &replica;
  trip.asker = &asker;
  trip.crosses_hosts = crosses_hosts;
  trip.holders = 2;  // the second passes from the request to the answerer, and on to the reply
  post(trip, News::request);
  return {&trip, {this}};
}

void Network::answer(Trip& trip, const Reply& reply) {
  if (trip.asker == nullptr) return ignore(trip);
  trip.answerer = nullptr;
  trip.reply = reply;
  trip.is_answered = true;
  post(trip, News::reply);
}

void Network::ignore(Trip& trip) {
  trip.answerer = nullptr;
  let_go(trip);
}

void Network::tell_twin_started(Trip& twin) {
  ++twin.holders;
  post(twin, News::twin_started);
}

Trip* Network::deliver_next() {
  std::deque<Message>& queue = near_.empty() ? far_ : near_;
  const auto [due, trip, news] = queue.front();
  queue.pop_front();
  if (news == News::request) return trip;
  if (news == News::reply) {
    if (trip->asker != nullptr) trip->asker->hear_reply(*trip);
  } else if (trip->answerer != nullptr) {
    news == News::caller_left ? trip->answerer->hear_caller_left() : trip->answerer->hear_twin_started();
  }
  let_go(*trip);
  return nullptr;
}

void Network::post(Trip& trip, News news) {
  (trip.crosses_hosts ? far_ : near_).emplace_back(now_ + between_hosts_, &trip, news);
}

void Network::hang_up(Trip& trip) {
  trip.asker = nullptr;
  trip.is_answered ? let_go(trip) : post(trip, News::caller_left);
}

void Network::let_go(Trip& trip) {
  if (--trip.holders == 0) trips_.end(trip);
}

}  // namespace ballast::tools::simulate
