#include "cli/farm/config_edit.hpp"

#include <sys/stat.h>

#include <filesystem>

#include "base/disk.hpp"
#include "base/file_error.hpp"
#include "base/scope_exit.hpp"
#include "base/settings.hpp"
#include "protocol/digest.hpp"

namespace proofmill::cli {

void set_config_key(const std::string& path, std::string_view key, const std::string& text) {
  struct stat old{};
  if (stat(path.c_str(), &old) != 0) throw file_error("read", path);
  if (!S_ISREG(old.st_mode) || (old.st_mode & S_IWUSR) == 0) throw file_error("write", path, EACCES);
  const std::filesystem::path target = std::filesystem::canonical(path);
  const std::string document = with_setting(read_text_file(target), key, text);

  // Many commands may renew one config at once, so each writes under a name of its own.
  const std::string staging = target.string() + "." + random_hex(6) + ".new";
  const ScopeExit tidy([&] { unlink(staging.c_str()); });
  const DiskFile file = DiskFile::open_to_write(staging);
  file.write(0, std::as_bytes(std::span(document)));
  if (fchown(file.descriptor(), old.st_uid, old.st_gid) != 0 ||
      fchmod(file.descriptor(), old.st_mode & 0777) != 0)
    throw file_error("keep the owner of", path);
  file.sync();
  if (rename(staging.c_str(), target.c_str()) != 0) throw file_error("write", path);
  sync_folder(target.parent_path());
}

}  // namespace proofmill::cli
