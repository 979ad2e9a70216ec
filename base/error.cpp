#include "base/error.hpp"

#include <new>

namespace proofmill {

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return environment_error("out of memory");
  } catch (const std::exception& error) {
    return environment_error(error.what());
  }
}

}  // namespace proofmill
