#pragma once

// The process with which the Go package proves on its own host. It holds one key, and ends when its parent
// closes the sockets. clients/go/internal/local is the other side.
//
// It inherits the key's file as descriptor 3, and three channels as 4 to 9: each a socket, and then a file in
// memory that both processes map. The first channel is for commitments, so that the solver never waits behind
// a proof. The others are for proofs, one for each of a card's lanes.
//
//   call     two u64: how many bytes of the memory are in use, and the commitment's number. The memory holds
//            the committed values as plain integers, or a request (proofs/gnark/request.hpp) and then
//            each commitment's term of the proof of knowledge.
//   answer   two u32, the ErrorKind or 0 and the length of what follows; a double, the milliseconds for which
//            the card's kernels ran; then the error's text, the raw proof, or the commitment and that term as
//            raw points.
//
// Once the key is loaded, the first channel gets an answer with the count of channels to use for proofs, as
// one byte, and the device's name.

#include "worker/device_choice.hpp"

namespace proofmill::gnark {

void serve_parent_process(DeviceChoice requested);

}  // namespace proofmill::gnark
