#include "base/output_file.hpp"

#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>

namespace proofmill {

TEST_CASE("an output file replaces the old one only when it is committed", "[base]") {
  namespace fs = std::filesystem;
  std::string folder = fs::temp_directory_path() / "proofmill-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  const std::string path = folder + "/out";
  const auto content = [&] {
    std::string text;
    std::ifstream(path) >> text;
    return text;
  };
  std::ofstream(path) << "old";

  OutputFile(path).write("abandoned");
  REQUIRE(content() == "old");
  OutputFile file(path);
  file.write("new");
  REQUIRE(content() == "old");
  file.commit();
  REQUIRE(content() == "new");
  REQUIRE(fs::remove_all(folder) == 2);
}

}  // namespace proofmill
