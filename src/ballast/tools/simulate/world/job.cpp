#include "ballast/tools/simulate/world/job.hpp"

#include "ballast/context/replies.hpp"
#include "ballast/tools/simulate/world/world.hpp"

namespace ballast::tools::simulate {

Job::Job(World& world, Trip& asked)
    : Party{world.agenda},
      world_{world},
      asked_{asked},
      replica_{*asked.replica},
      task_{std::get<Task>(asked.stop->does)} {
  asked.answerer = this;
}

void Job::begin() {
  if (replica_.take_worker()) {
    stage_ = Stage::working;
    const Duration work = draw_work();
    work == Duration::zero() ? finish_work() : set(after(world_.now, work));
  } else if (!replica_.enqueue(*this)) {
    reply_.status = Conditions::usual_status;
    end();
  }
}

bool Job::leave_queue() {
  if (asked_.asker == nullptr && replica_.tier().service.drops_abandoned) {
    end();
    return false;
  }
  stage_ = Stage::working;
  set(after(world_.now, draw_work()));
  return true;
}

void Job::crash_with_replica() {
  if (replica_.state() != State::down) return;
  if (stage_ == Stage::working || stage_ == Stage::calling) replica_.free_worker();
  reply_ = Reply::none(Reason::connection_lost);
  end();
}

void Job::ring() { stage_ == Stage::working ? finish_work() : end(); }

/// A call that it needs passes its status on, once the others of the step have ended.
void Job::hear_reply(Trip& trip) {
  const Reply& reply = trip.reply;
  const bool is_needed = task_.steps[steps_taken_ - 1][trip.tag].is_needed;
  reply_.lacking |= reply.lacking || reply.degraded || !reply.is_good();
  if (!reply.is_good() && is_needed && reply_.is_good())
    reply_.status = reply.status != 0 ? reply.status : context::status_for(reply.reason);
  if (--awaited_ == 0) take_step();
}

void Job::hear_caller_left() {
  const bool drops = replica_.tier().service.drops_abandoned;
  if (stage_ == Stage::replying || (drops && stage_ == Stage::queued)) return;
  world_.recorder.note_waste(asked_.stop->tier, asked_.origin.windows);
  if (!drops) return;
  give_up_worker();
  end();
}

const Conditions& Job::conditions() const { return replica_.conditions(task_.handler); }

Duration Job::draw_work() {
  const Conditions& present = conditions();
  const Duration work = present.latency ? present.latency->draw(world_.random) : Duration::zero();
  const bool stalls = present.stall && world_.random.fraction() < present.stall->share;
  return stalls ? std::min(work, forever - present.stall->span) + present.stall->span : work;
}

void Job::finish_work() {
  const Conditions& present = conditions();
  if (present.errors && world_.random.fraction() < *present.errors)
    reply_.status = present.status.value_or(Conditions::usual_status);
  take_step();
}

void Job::take_step() {
  calls_.clear();
  if (!reply_.is_good() || steps_taken_ == task_.steps.size()) {
    give_up_worker();
    const std::optional<Latency>& delay = conditions().delay;
    return delay ? set(after(world_.now, delay->draw(world_.random))) : end();
  }
  stage_ = Stage::calling;
  const bool forwards = replica_.tier().service.forwards_baggage;
  for (std::uint32_t tag = 0; const Task::Errand& errand : task_.steps[steps_taken_++]) {
    for (std::uint32_t time = 0; time < errand.times; ++time, ++awaited_) {
      Trip& call = *calls_.emplace_back(world_.network.send(*this, *errand.stop, replica_, false));
      call.origin = asked_.origin;
      if (forwards) call.baggage = asked_.baggage;
      call.tag = tag;
    }
    ++tag;
  }
}

void Job::give_up_worker() {
  stage_ = Stage::replying;
  replica_.free_worker();
}

void Job::end() {
  world_.network.answer(asked_, reply_);
  world_.jobs.end(*this);
}

}  // namespace ballast::tools::simulate
