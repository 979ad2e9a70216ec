#include "systems/registry.hpp"

#include <catch2/catch.hpp>

#include "protocol/report.hpp"

namespace proofmill::test {

TEST_CASE("the systems keep the numbers that stored journals hold", "[systems]") {
  CHECK(system_catalogue().name_of(SystemId{0}) == "groth16");
  CHECK(system_catalogue().name_of(SystemId{1}) == "gkr");
  CHECK(system_catalogue().name_of(SystemId{2}) == "filecoin");
  CHECK(system_catalogue().name_of(SystemId{4}) == "gnark");
}

TEST_CASE("every descriptor has the parts that its form of job needs", "[systems]") {
  for (const SystemDescriptor& system : all_systems()) {
    CAPTURE(system.traits.name);
    CHECK(system.client.read_input);
    CHECK_FALSE(system.client.result_files.empty());
    CHECK(static_cast<bool>(system.client.format_result) == !system.traits.joins_results);
    CHECK(system.traits.builtins.empty() == system.traits.builtins_help.empty());
    CHECK(system.coordinator.make);
    CHECK(system.worker.make);
  }
}

TEST_CASE("a job of a system that this program lacks can be listed, but not run", "[systems]") {
  constexpr SystemId unknown{999};
  CHECK(system_catalogue().name_of(unknown) == "unknown");
  CHECK_THROWS_WITH(descriptor_of(unknown), Catch::Contains("lacks the proof system with the number 999"));
}

TEST_CASE("a node that names no systems gets only those of the first release", "[systems]") {
  CHECK(NodeFacts{}.takes("circuit", SystemId{2}, CircuitFormat::first));
  CHECK_FALSE(NodeFacts{}.takes("circuit", SystemId{3}, CircuitFormat::first));
  const NodeFacts newer{.systems = {SystemId{0}, SystemId{3}}};
  CHECK(newer.takes("circuit", SystemId{3}, CircuitFormat::first));
  CHECK_FALSE(newer.takes("circuit", SystemId{2}, CircuitFormat::first));
}

TEST_CASE("a node gets a circuit with a witness graph only if it says that it reads one", "[systems]") {
  CHECK_FALSE(NodeFacts{}.takes("circuit", SystemId{0}, CircuitFormat::witness_graph));
  CHECK(NodeFacts{.circuit_format = 1}.takes("circuit", SystemId{0}, CircuitFormat::witness_graph));
  CHECK(NodeFacts{.circuit_format = 1}.takes("circuit", SystemId{0}, CircuitFormat::first));
}

TEST_CASE("a node of release 0.1.0 gets no layered circuit", "[systems]") {
  CHECK(NodeFacts{}.takes("circuit", SystemId{1}, CircuitFormat::first));
  CHECK_FALSE(NodeFacts{}.takes("circuit", SystemId{1}, CircuitFormat::committed_layers));
}

TEST_CASE("two submissions of the same bytes differ if they state other things about them", "[systems]") {
  const Submission first{.inputs = {{.kind = Input::Kind::raw, .detail = Bytes(1, std::byte{1})}}};
  const Submission second{.inputs = {{.kind = Input::Kind::raw, .detail = Bytes(1, std::byte{2})}}};
  CHECK(first.content("circuit") != second.content("circuit"));
}

}  // namespace proofmill::test
