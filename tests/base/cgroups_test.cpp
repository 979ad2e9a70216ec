#include "base/cgroups.hpp"

#include <catch2/catch.hpp>
#include <fstream>

#include "tests/support/scratch_folder.hpp"

namespace proofmill::test {

TEST_CASE("the cores allowed are the least quota of a cgroup or its ancestor, rounded up", "[base]") {
  const ScratchFolder root;
  const auto write = [&](const std::string& name, const char* text) {
    create_directories((root.path() / name).parent_path());
    std::ofstream(root.path() / name) << text;
  };
  REQUIRE_FALSE(cgroup_cores(root.path()));

  SECTION("version 2") {
    write("proc/self/cgroup", "0::/pods/one\n");
    write("sys/fs/cgroup/pods/one/cpu.max", "max 100000\n");
    REQUIRE_FALSE(cgroup_cores(root.path()));
    write("sys/fs/cgroup/pods/cpu.max", "400000 100000\n");
    REQUIRE(cgroup_cores(root.path()) == 4U);
    write("sys/fs/cgroup/pods/one/cpu.max", "125000 50000\n");
    REQUIRE(cgroup_cores(root.path()) == 3U);
  }
  SECTION("version 1, in a container that sees its own group at the mount") {
    write("proc/self/cgroup", "6:cpuset:/other\n5:cpu,cpuacct:/docker/1234\n0::/\n");
    write("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
    write("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
    write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    REQUIRE_FALSE(cgroup_cores(root.path()));
    write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "10000\n");
    REQUIRE(cgroup_cores(root.path()) == 1U);
  }
}

}  // namespace proofmill::test
