find_package(fmt REQUIRED)

ballast_layer(check
  SOURCES amplification.cpp budget.cpp check.cpp findings.cpp level.cpp picture.cpp proposal.cpp system.cpp
          find_in_graph.cpp find_in_retries.cpp find_in_time.cpp find_in_writes.cpp
  USES ballast::graph
  HIDES fmt::fmt)
