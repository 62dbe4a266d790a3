#include "ballast/library/error.hpp"

namespace ballast {
namespace {

std::string words_of(const Cause& cause) {
  const std::string words = cause.message();
  return words.empty() ? words : ": " + words;
}

}  // namespace

std::string Error::message() const {
  std::string text = policy.empty() ? policy : policy + ": ";
  text += name_of(reason);
  if (attempts > 1) text += " after " + std::to_string(attempts) + " attempts";
  text += executed == Executed::no ? ", not executed" : ", perhaps executed";
  text += words_of(cause);
  if (fallback_cause) text += "; the fallback failed too" + words_of(fallback_cause);
  return text;
}

}  // namespace ballast
