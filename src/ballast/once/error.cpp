#include "ballast/once/error.hpp"

namespace ballast {
namespace {

std::string_view explanation_of(OnceReason reason) {
  switch (reason) {
    case OnceReason::outcome_unknown: return "it may have run, and `ballast keys` can settle that";
    case OnceReason::bad_key: return "a key has 1 to 255 bytes";
    case OnceReason::key_in_progress: return "try again later with the same key";
    case OnceReason::key_mismatch: return "the key was first used for another request";
    case OnceReason::key_other_caller:
      return "this request was first made by another caller, and a new key would run it twice";
    case OnceReason::result_not_kept: return "it has run, and a new key would run it twice";
    default: return {};
  }
}

}  // namespace

std::string OnceError::message() const {
  std::string text = name + ": ";
  text += name_of(reason);
  for (const std::string& words : {std::string{explanation_of(reason)}, cause.message()}) {
    if (!words.empty()) text += ": " + words;
  }
  return text;
}

}  // namespace ballast
