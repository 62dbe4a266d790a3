find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(fmt REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
# Its CMake package would also look for libcurl and a web server, which its core does not need.
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)

ballast_layer(sidecar
  SOURCES
    access_log.cpp
    admin/guard.cpp
    admin/lobby.cpp
    admin/members.cpp
    admin/metrics.cpp
    admin/order.cpp
    admin/order_taker.cpp
    admin/port.cpp
    admin/recent.cpp
    admin/reply.cpp
    admin/snapshot.cpp
    admin/status.cpp
    admin/switchboard.cpp
    crew.cpp
    decisions.cpp
    dependency.cpp
    entrance.cpp
    fallback/copy.cpp
    fallback/copyist.cpp
    fallback/fallbacks.cpp
    fallback/key.cpp
    fallback/stand_in.cpp
    faults/hazards.cpp
    faults/injector.cpp
    faults/order.cpp
    faults/streams.cpp
    faults/targets.cpp
    faults/wall_clock.cpp
    gateway.cpp
    health/grpc_health.cpp
    health/health_checks.cpp
    health/probe.cpp
    hops/callers.cpp
    hops/inheritance.cpp
    hops/peers.cpp
    hops/tickets.cpp
    hops/ties.cpp
    json_values.cpp
    log.cpp
    members/bequest.cpp
    members/gossiper.cpp
    members/keyring.cpp
    members/membership.cpp
    members/readiness.cpp
    members/registrant.cpp
    members/services.cpp
    once/credentials.cpp
    once/desk.cpp
    once/durables.cpp
    once/errand.cpp
    once/guard.cpp
    once/held_write.cpp
    once/orphans.cpp
    once/reconciliation_log.cpp
    once/refusal.cpp
    once/respondent.cpp
    once/steps.cpp
    once/write_terms.cpp
    once/writes.cpp
    path.cpp
    proxy/classify.cpp
    proxy/exchange.cpp
    proxy/forwarding.cpp
    proxy/grpc.cpp
    proxy/problem.cpp
    proxy/proxy.cpp
    proxy/relay.cpp
    proxy/upload.cpp
    queue/deliverer.cpp
    queue/delivery.cpp
    queue/knock.cpp
    queue/queueing.cpp
    queue/receipt.cpp
    queue/settlement.cpp
    run.cpp
    setup/drain.cpp
    setup/file_watch.cpp
    setup/generation.cpp
    setup/names.cpp
    setup/reloading.cpp
    setup/sockets.cpp
    setup/takeover.cpp
    setup/tls.cpp
    shift.cpp
    sidecar.cpp
    supervise/child.cpp
    supervise/environment.cpp
    supervise/examiner.cpp
    supervise/posts.cpp
    supervise/supervision.cpp
    worker.cpp
  USES ballast::config ballast::context ballast::durable ballast::http ballast::members ballast::process
  HIDES ballast::web Boost::json fmt::fmt OpenSSL::Crypto PkgConfig::prometheus spdlog::spdlog)
target_compile_definitions(ballast_sidecar PUBLIC BALLAST_VERSION="${PROJECT_VERSION}")
ballast_optimise_whole(ballast_sidecar)
