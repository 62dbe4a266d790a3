ballast_layer(once
  SOURCES codec.cpp column.cpp error.cpp keeper.cpp keys.cpp lease.cpp savepoint.cpp store.cpp tokens.cpp transaction.cpp
  USES ballast::ballast ballast::durable ballast::leases)
