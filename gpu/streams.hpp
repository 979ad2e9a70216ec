#pragma once

#include <array>

#include "gpu/runtime.hpp"

namespace proofmill::gpu {

/// A stream that works beside another for a while.
class SideStream {
 public:
  /// What is queued here next runs after all that is queued on `main` so far.
  void follow(const Stream& main) const {
    started_.record(main);
    started_.hold(stream_);
  }

  /// What is queued on `main` next runs after all that is queued here so far.
  void precede(const Stream& main) const {
    ended_.record(stream_);
    ended_.hold(main);
  }

  [[nodiscard]] const Stream& stream() const { return stream_; }

 private:
  Stream stream_;
  Event started_, ended_;
};

/// The streams of one proof. Work on the others ends before later work on `main` begins.
struct Streams {
  Stream main;
  std::array<SideStream, 4> queries;  ///< For MSMs that run side by side: one for each query but H.
  std::array<SideStream, 2> copies;   ///< One for each buffer through which a key is streamed.
  Event last_sum;                     ///< Where `main` starts on the last sum of points queued so far.
  Event counted;                      ///< Where `main` has sent the host the counts of an MSM's terms.

  /// Waits for all the streams. It is for after an error, which may have left side streams that `main` does
  /// not wait for.
  void drain() const noexcept {
    cudaStreamSynchronize(main.get());
    for (const SideStream& side : queries) cudaStreamSynchronize(side.stream().get());
    for (const SideStream& side : copies) cudaStreamSynchronize(side.stream().get());
  }
};

}  // namespace proofmill::gpu
