// One execution of an action, from the request to the response or to its cancelling.
#pragma once

#include "connection.h"

namespace nvcc_lite {

// A stream that breaks is taken up again with WaitExecution. Some services stop an action when its
// stream is closed, and others only on CancelOperation, so `unwanted` does both.
grpc::Status execute(const Connection& connection, const api::Digest& action, Connection::Call how,
                     const std::stop_token& unwanted, api::ExecuteResponse& response);

} // namespace nvcc_lite
