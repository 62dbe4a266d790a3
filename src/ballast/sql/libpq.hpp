#pragma once

#include <libpq-fe.h>

#include "ballast/sql/on_demand.hpp"

namespace ballast::sql::postgres {

inline constexpr const char* libpq = "libpq.so.5";

// NOLINTBEGIN(readability-identifier-naming): libpq's names
BALLAST_ON_DEMAND(libpq, PQclear);
BALLAST_ON_DEMAND(libpq, PQconnectPoll);
BALLAST_ON_DEMAND(libpq, PQconnectStartParams);
BALLAST_ON_DEMAND(libpq, PQconninfo);
BALLAST_ON_DEMAND(libpq, PQconninfoFree);
BALLAST_ON_DEMAND(libpq, PQconninfoParse);
BALLAST_ON_DEMAND(libpq, PQconsumeInput);
BALLAST_ON_DEMAND(libpq, PQenterPipelineMode);
BALLAST_ON_DEMAND(libpq, PQerrorMessage);
BALLAST_ON_DEMAND(libpq, PQexitPipelineMode);
BALLAST_ON_DEMAND(libpq, PQfinish);
BALLAST_ON_DEMAND(libpq, PQflush);
BALLAST_ON_DEMAND(libpq, PQftype);
BALLAST_ON_DEMAND(libpq, PQgetResult);
BALLAST_ON_DEMAND(libpq, PQgetisnull);
BALLAST_ON_DEMAND(libpq, PQgetlength);
BALLAST_ON_DEMAND(libpq, PQgetvalue);
BALLAST_ON_DEMAND(libpq, PQhost);
BALLAST_ON_DEMAND(libpq, PQhostaddr);
BALLAST_ON_DEMAND(libpq, PQisBusy);
BALLAST_ON_DEMAND(libpq, PQnfields);
BALLAST_ON_DEMAND(libpq, PQntuples);
BALLAST_ON_DEMAND(libpq, PQpipelineStatus);
BALLAST_ON_DEMAND(libpq, PQpipelineSync);
BALLAST_ON_DEMAND(libpq, PQport);
BALLAST_ON_DEMAND(libpq, PQresultErrorField);
BALLAST_ON_DEMAND(libpq, PQresultStatus);
BALLAST_ON_DEMAND(libpq, PQsendPrepare);
BALLAST_ON_DEMAND(libpq, PQsendQuery);
BALLAST_ON_DEMAND(libpq, PQsendQueryParams);
BALLAST_ON_DEMAND(libpq, PQsendQueryPrepared);
BALLAST_ON_DEMAND(libpq, PQsetNoticeReceiver);
BALLAST_ON_DEMAND(libpq, PQsetnonblocking);
BALLAST_ON_DEMAND(libpq, PQsocket);
BALLAST_ON_DEMAND(libpq, PQstatus);
BALLAST_ON_DEMAND(libpq, PQtransactionStatus);
// NOLINTEND(readability-identifier-naming)

}  // namespace ballast::sql::postgres
