#include "ballast/http/status.hpp"

#include <ostream>  // Beast uses it without including it

#include <boost/beast/http/status.hpp>

namespace ballast::http {

std::string_view phrase_of(unsigned status) {
  namespace beast = boost::beast::http;
  const beast::status known = beast::int_to_status(status);
  return known == beast::status::unknown ? std::string_view{}
                                         : std::string_view{beast::obsolete_reason(known)};
}

}  // namespace ballast::http
