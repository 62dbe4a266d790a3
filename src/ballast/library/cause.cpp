#include "ballast/library/cause.hpp"

namespace ballast {

Cause::Cause(Detail detail) : detail_{std::make_shared<Detail>(std::move(detail))} {}

Cause Cause::thrown(std::exception_ptr exception) {
  Detail detail{.exception = std::move(exception)};
  try {
    std::rethrow_exception(detail.exception);
  } catch (const std::system_error& error) {
    detail.code = error.code();
    detail.text = error.what();
  } catch (const std::exception& error) {
    detail.text = error.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch): it has no words that we could read
  }
  return Cause{std::move(detail)};
}

Cause Cause::caught() {
  std::exception_ptr exception = std::current_exception();
  if (!exception) throw;  // forced unwinding is no C++ exception, so no pointer can hold it
  return thrown(std::move(exception));
}

}  // namespace ballast
