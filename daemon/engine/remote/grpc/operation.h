// One execution of an action, from the request to the response or to its cancelling.
#pragma once

#include "connection.h"

namespace nvcc_lite {

// A stream that breaks is taken up again with WaitExecution. Closing the stream would not stop the
// action, so `unwanted` sends CancelOperation.
grpc::Status execute(const Connection& connection, const api::Digest& action, Connection::Call how,
                     const std::stop_token& unwanted, api::ExecuteResponse& response);

} // namespace nvcc_lite
